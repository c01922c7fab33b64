import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

public class Deflaters {
    static final List<Deflater> KEPT = new ArrayList<>();

    static void keepDeflater() {
        KEPT.add(new Deflater());
    }

    public static void main(String[] args) {
        for (int i = 0; i < 600; i++) keepDeflater();
        System.out.println(ProcessHandle.current().pid());
    }
}
