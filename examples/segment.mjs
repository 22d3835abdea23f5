// node segment.mjs PHOTO
import { load } from "tongueseg";

const segmenter = await load();
const { found, confidence, box, outline } = await segmenter.segment(process.argv[2]);
console.log(JSON.stringify({ found, confidence, box, corners: outline.length }));
