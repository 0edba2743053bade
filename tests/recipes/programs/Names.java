import org.jocl.LibUtils;

/** Prints the file that JOCL's loader wants on Android, for each value of os.arch. */
public class Names {
    public static void main(String[] architectures) {
        System.setProperty("java.vendor", "The Android Project");
        for (String architecture : architectures) {
            System.setProperty("os.arch", architecture);
            String name = LibUtils.createPlatformLibraryName("JOCL_2_0_6");
            System.out.println(LibUtils.createLibraryFileName(name));
        }
    }
}
