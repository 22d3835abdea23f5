// Each phrase in English and in Simplified Chinese.
const WORDS = {
  otherLanguage: ["中文", "English"],
  tagline: ["Outline and measure the tongue in a photo", "勾画并测量照片中的舌体"],
  disclaimer: ["It measures; it never diagnoses. It is not a medical device.", "本工具只做测量，不做诊断，不是医疗器械。"],
  drop: ["Drop or paste photos here", "将照片拖放或粘贴到这里"],
  privacy: [
    "They go only to the computer that serves this page, and it does not keep them.",
    "照片只发送到提供本页面的计算机，且不会被保存。",
  ],
  pick: ["Choose photos", "选择照片"],
  camera: ["Live camera", "实时相机"],
  capture: ["Capture", "拍照"],
  switchCamera: ["Switch camera", "切换相机"],
  close: ["Close", "关闭"],
  download: ["Download view", "下载当前图像"],
  downloadAll: ["Download all", "全部下载"],
  remove: ["Remove", "移除"],
  token: ["This server needs its token:", "此服务需要访问令牌："],
  unlock: ["Continue", "继续"],
  photos: ["Photos", "照片列表"],
  views: ["View", "视图"],
  overlay: ["Outline", "轮廓"],
  mask: ["Mask", "掩膜"],
  cutout: ["Cut-out", "抠图"],
  zones: ["Zones", "分区"],
  zoom: ["Zoom", "缩放"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  edge: ["Edge", "边缘"],
  fit: ["Fit", "适应"],
  viewer: ["The photo. Plus and minus zoom; the arrow keys move.", "照片。加号和减号缩放，方向键移动。"],
  waiting: ["Working…", "处理中…"],
  found: ["Tongue found", "已找到舌体"],
  none: ["No tongue found", "未找到舌体"],
  failed: ["Could not be read", "无法处理"],
  several: ["There are several tongues; this is the largest.", "照片中有多个舌体，显示的是最大的一个。"],
  unreachable: ["The server does not answer.", "无法连接到服务。"],
  needsHttps: ["Browsers offer the camera only over HTTPS, or on localhost.", "浏览器只在 HTTPS 或 localhost 下允许使用相机。"],
  noCamera: ["The camera could not be opened. Is it allowed, and free?", "无法打开相机，请检查权限及是否被占用。"],
  showTongue: ["Put out your tongue", "请伸出舌头"],
  ready: ["Looks good", "可以拍照"],
  blurred: ["Blurred: hold still", "图像模糊，请保持稳定"],
  underexposed: ["Too dark: add light", "光线太暗，请补光"],
  overexposed: ["Too bright: reduce the light", "曝光过度，请减弱光线"],
  glare: ["Glare: turn from the light", "反光过强，请调整光线角度"],
  too_small: ["Too small: come closer", "舌体太小，请靠近"],
  cut_off: ["Cut off: move back", "舌体不完整，请稍微后退"],
  implausible_colour: ["Unnatural colour: use white light", "颜色异常，请使用白光"],
  confidence: ["Confidence", "置信度"],
  size: ["Length × width, px", "长 × 宽（像素）"],
  ratio: ["Length to width", "长宽比"],
  coatingShare: ["Coating's share", "舌苔占比"],
  tongue: ["Tongue L*a*b*", "全舌 L*a*b*"],
  body: ["Body", "舌质"],
  coating: ["Coating", "舌苔"],
  tip: ["Tip", "舌尖"],
  centre: ["Centre", "舌中"],
  root: ["Root", "舌根"],
  left: ["Subject's left", "左舌边"],
  right: ["Subject's right", "右舌边"],
};

let chinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");

export const word = (key) => WORDS[key][Number(chinese)];

export function translatePage() {
  document.documentElement.lang = chinese ? "zh-Hans" : "en";
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = word(node.dataset.word);
  for (const node of document.querySelectorAll("[data-label]")) node.setAttribute("aria-label", word(node.dataset.label));
}

export function switchLanguage() {
  chinese = !chinese;
  localStorage.setItem("language", chinese ? "zh" : "en");
  translatePage();
}
