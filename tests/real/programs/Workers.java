import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Threads, collections, native buffers, a child process, and faults that the JVM handles. */
public class Workers {
    static final List<ByteBuffer> kept = new ArrayList<>();

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 200; i++) {
            kept.add(ByteBuffer.allocateDirect(100_000));
        }
        System.out.println(
            IntStream.range(0, 1_000_000).parallel().map(i -> ("row " + i).hashCode()).sum());
        System.gc();
        try {
            recurse(0);
        } catch (StackOverflowError expected) {
            System.out.println("overflowed");
        }
        new ProcessBuilder("echo", "child").inheritIO().start().waitFor();
        System.exit(3);
    }
}
