// java -cp onnxruntime.jar Segment.java MODEL PHOTO
import ai.onnxruntime.*;
import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.*;
import javax.imageio.ImageIO;

public class Segment {
    public static void main(String[] arguments) throws Exception {
        BufferedImage photo = ImageIO.read(new File(arguments[1])); // this ignores EXIF's orientation
        int width = photo.getWidth(), height = photo.getHeight();
        ByteBuffer rgb = ByteBuffer.allocateDirect(3 * width * height);
        for (int pixel : photo.getRGB(0, 0, width, height, null, 0, width)) {
            rgb.put((byte) (pixel >> 16)).put((byte) (pixel >> 8)).put((byte) pixel);
        }
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        runtime.setTelemetry(false);
        long[] shape = {1, height, width, 3};
        try (OrtSession session = runtime.createSession(arguments[0]);
             OnnxTensor input = OnnxTensor.createTensor(runtime, rgb.rewind(), shape, OnnxJavaType.UINT8);
             OrtSession.Result result = session.run(Map.of("photo", input))) {
            System.out.println("found: " + result.get("found").get().getValue());
            System.out.println("box: " + Arrays.toString((int[]) result.get("box").get().getValue()));
        }
    }
}
