package seqwatch.junit;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Loads the agent from this jar into the running JVM. */
final class Loader implements Function<Object, Object> {
    private static final String OTHER_FOLDER = "give the test JVM another one with -Djava.io.tmpdir=FOLDER";

    private Loader() {}

    /** Starts the agent whose library is at this path. Gives null, or the reason why it cannot. */
    @Override
    public native Object apply(Object library);

    static void load() throws Refusal {
        String name = System.mapLibraryName("seqwatch_agent");
        try (InputStream library = Loader.class.getResourceAsStream(platform() + "/" + name)) {
            if (library == null) {
                throw new Refusal("this jar has no agent for " + platform() + ": build it there with `cargo xtask dist`");
            }
            // Only its owner can enter a temporary folder, so nobody else can change the file.
            Path file = Files.createTempDirectory("seqwatch").resolve(name).toAbsolutePath();
            try {
                Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
                start(file);
            } finally {
                if (!file.toFile().delete() || !file.getParent().toFile().delete()) file.toFile().deleteOnExit();
            }
        } catch (IOException unwritable) {
            throw new Refusal("cannot write the agent to the temporary folder (" + unwritable + "): " + OTHER_FOLDER);
        }
    }

    @SuppressWarnings("restricted")
    private static void start(Path library) throws Refusal {
        try {
            System.load(library.toString());
        } catch (UnsatisfiedLinkError refused) {
            String remedy = "if the temporary folder is mounted with noexec, " + OTHER_FOLDER;
            throw new Refusal("cannot load the agent (" + refused.getMessage() + "): " + remedy);
        } catch (IllegalCallerException denied) {
            throw new Refusal("the JVM denies native access: give it --enable-native-access=ALL-UNNAMED");
        }
        // HotSpot prints a warning when natives in java.lang are registered, unless the caller is of the JDK, as Optional is.
        Optional<Object> reason = Optional.of(library.toString()).map(new Loader());
        if (reason.isPresent()) throw new Refusal(reason.get().toString());
    }

    /** As Rust names it: {@code linux-x86_64}. */
    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace("mac os", "macos").split(" ")[0];
        return system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    }
}
