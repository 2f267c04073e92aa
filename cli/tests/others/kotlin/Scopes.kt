import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout

class Journal {
    fun write() {}
}

class Clerk(private val journal: Journal) {
    suspend fun inScopes() {
        coroutineScope {
            delay(1)
            journal.write()
        }
        withContext(Dispatchers.IO) { journal.write() }
        withTimeout(60_000) {
            delay(1)
            journal.write()
        }
    }

    fun inLaunch() = CoroutineScope(Dispatchers.Unconfined).launch { later() }

    suspend fun later() {
        delay(1)
        journal.write()
    }

    suspend fun park(): Int {
        val ballast = ByteArray(100_000)
        suspendCoroutine<Unit> {}
        return ballast.size
    }
}

fun main() {
    val clerk = Clerk(Journal())
    runBlocking {
        clerk.inScopes()
        clerk.inLaunch().join()
    }
    repeat(1000) {
        val ballast = ByteArray(100_000)
        suspend { clerk.park() + ballast.size }.startCoroutine(Continuation(EmptyCoroutineContext) {})
    }
    println("done")
}
