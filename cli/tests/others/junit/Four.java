import java.util.List;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.JUnitCore;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Runs tests for JUnit 4, and then breaks the spec outside any. */
public final class Four {
    private Four() {}

    public static final class Plain {
        @Before
        public void before() { new Counter().add(0); }

        @Test(timeout = 60_000)
        public void timed() { new Counter().add(0); }

        @AfterClass
        public static void afterAll() { new Counter().add(0); }
    }

    @RunWith(Parameterized.class)
    public static final class Each {
        @Parameterized.Parameter
        public int amount;

        @Parameterized.Parameters
        public static List<Integer> amounts() { return List.of(1, 0); }

        @Test
        public void adds() { new Counter().add(amount); }
    }

    public static void main(String[] args) {
        JUnitCore.runClasses(Plain.class, Each.class);
        new Counter().add(0);
    }
}
