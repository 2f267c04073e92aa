import kotlin.concurrent.thread
import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine

class Tank {
    private var level = 0

    suspend fun refill(hold: (Continuation<Unit>) -> Unit) {
        suspendCoroutine(hold)
        level += 100
    }

    fun add(meanwhile: Runnable) {
        meanwhile.run()
        level++
    }
}

/** A call that has suspended goes on in another thread, during a call that the compiled tier would take. */
fun main() {
    val tank = Tank()
    repeat(300) { tank.add {} }
    lateinit var waiting: Continuation<Unit>
    suspend { tank.refill { waiting = it } }.startCoroutine(Continuation(EmptyCoroutineContext) {})
    tank.add { thread { waiting.resume(Unit) }.join() }
}
