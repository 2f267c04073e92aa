import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests for JUnit 5. */
final class Five {
    private Five() {}

    abstract static class Base {
        @Test
        void inherited() { new Counter().add(0); }
    }

    @Isolated
    static final class Plain extends Base {
        @BeforeAll
        static void beforeAll() { new Counter().add(0); }

        @ParameterizedTest
        @ValueSource(ints = {1, 0})
        void each(int amount) { new Counter().add(amount); }

        @Test
        void elsewhere() throws InterruptedException {
            Thread thread = new Thread(() -> new Counter().add(0));
            thread.start();
            thread.join();
        }

        @Test
        void leaks() { new Counter().open(); }

        @TestFactory
        List<DynamicTest> made() { return List.of(dynamicTest("one", () -> new Counter().add(0))); }

        @Nested
        final class Inner {
            @BeforeEach
            void before() { new Counter().add(0); }

            @AfterEach
            void after() { new Counter().add(0); }

            @Test
            void around() {}
        }
    }

    @Execution(ExecutionMode.CONCURRENT)
    static final class Parallel {
        private static final CyclicBarrier BOTH = new CyclicBarrier(2);

        @Test
        void left() throws Exception {
            BOTH.await(1, TimeUnit.MINUTES);
            new Counter().add(0);
            Thread thread = new Thread(() -> new Counter().add(0));
            thread.start();
            thread.join();
            BOTH.await(1, TimeUnit.MINUTES);
        }

        @Test
        void right() throws Exception {
            BOTH.await(1, TimeUnit.MINUTES);
            new Counter().add(0);
            BOTH.await(1, TimeUnit.MINUTES);
        }
    }

    static final class Thrown {
        @Test
        void keeps() { new Counter().add(1); }

        @Test
        void breaks() { new Counter().add(0); }
    }
}
