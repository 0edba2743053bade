public class LoadTest {
    @org.junit.Test
    public void loads() throws Exception {
        Class.forName("org.jocl.blast.CLBlast");
    }
}
