public class Load {
    public static void main(String[] names) throws Exception {
        Class.forName(names[0]);
        System.out.println("loaded");
    }
}
