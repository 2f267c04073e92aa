import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.matcher.ElementMatchers;
import org.mockito.Mockito;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.MethodInterceptor;

/** Calls through the proxies that libraries generate. Types named W… are watched. */
public final class Generated {
    private Generated() {}

    public static class WStore {
        public int save(int id) { return id + 1; }
    }

    static final class WClient {
        int order(WStore store, int id) { return store.save(id); }
    }

    public static void main(String[] args) throws Exception {
        WClient client = new WClient();
        WStore store = new WStore();
        MethodInterceptor forward = (proxy, method, arguments, fast) -> fast.invoke(store, arguments);
        client.order((WStore) Enhancer.create(WStore.class, forward), 1);

        Class<? extends WStore> buddy = new ByteBuddy().subclass(WStore.class).method(ElementMatchers.named("save"))
            .intercept(MethodCall.invokeSelf().on(store).withAllArguments()).make()
            .load(Generated.class.getClassLoader()).getLoaded();
        client.order(buddy.getConstructor().newInstance(), 2);

        client.order(Mockito.mock(WStore.class, call -> 9), 3);
        client.order(store, 4);
    }
}
