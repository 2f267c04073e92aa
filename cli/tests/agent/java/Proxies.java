import com.google.inject.Guice;
import com.google.inject.matcher.Matchers;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.matcher.ElementMatchers;
import org.easymock.EasyMock;
import org.mockito.MockMakers;
import org.mockito.Mockito;

/** Objects of generated classes: real ones, forwarding ones and mocks. Each real one is asked for too much once. */
public final class Proxies {
    private Proxies() {}

    public static class Repo {
        int stock = 5;

        public int take(int n) { return stock -= n; }

        public void close() {}
    }

    static void misuse(Repo repo) {
        repo.take(1);
        repo.close();
        repo.take(99);
    }

    public static void main(String[] args) throws Exception {
        misuse(Guice.createInjector(binder -> binder.bindInterceptor(
            Matchers.subclassesOf(Repo.class), Matchers.any(), call -> call.proceed())).getInstance(Repo.class));

        Repo spy = Mockito.mock(Repo.class, Mockito.withSettings().mockMaker(MockMakers.SUBCLASS)
            .spiedInstance(new Repo()).defaultAnswer(Mockito.CALLS_REAL_METHODS));
        misuse(spy);
        Mockito.doReturn(7).when(spy).take(50);
        System.out.println(spy.take(50));

        // Its name is like any other, and it has the code source of the program.
        var lookup = ClassLoadingStrategy.UsingLookup.of(java.lang.invoke.MethodHandles.lookup());
        Class<? extends Repo> forwarding = new ByteBuddy().subclass(Repo.class).name("Stand")
            .method(ElementMatchers.isDeclaredBy(Repo.class))
            .intercept(MethodCall.invokeSelf().on(new Repo()).withAllArguments()).make()
            .load(Proxies.class.getClassLoader(), lookup).getLoaded();
        misuse(forwarding.getConstructor().newInstance());

        Repo mock = EasyMock.niceMock(Repo.class);
        EasyMock.replay(mock);
        misuse(mock);
    }
}
