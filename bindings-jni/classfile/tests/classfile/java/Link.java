import java.nio.file.Files;
import java.nio.file.Path;

/** Links each class named in a file, which verifies it, and prints those that fail. */
public class Link {
    public static void main(String[] args) throws Exception {
        int linked = 0;
        for (String name : Files.readAllLines(Path.of(args[0]))) {
            try {
                // Loading alone verifies nothing. HotSpot links a class before it lists its members.
                Class.forName(name.replace('/', '.'), false, Link.class.getClassLoader()).getDeclaredConstructors();
                linked++;
            } catch (LinkageError error) {
                System.out.println(name.concat(" ").concat(error.toString()));
            }
        }
        System.out.println("linked ".concat(Integer.toString(linked)));
    }
}
