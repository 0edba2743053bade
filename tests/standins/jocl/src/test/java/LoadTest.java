import org.jocl.LibUtils;

public class LoadTest {
    @org.junit.Test
    public void loads() {
        System.loadLibrary(LibUtils.createPlatformLibraryName("JOCL_2_0_6"));
    }
}
