import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.yield

class Shelf {
    suspend fun reserve(order: Int): Int {
        yield()
        return order
    }
}

class Bank {
    /** It only passes its continuation on. */
    suspend fun charge(order: Int) = delay(1L + order % 3)

    suspend fun score(order: Int) {
        delay(1)
        check(order != 11) { "declined" }
    }
}

class Archive {
    fun store(order: Int) {}
}

class Orders(private val fault: String) {
    private val shelf = Shelf()
    private val bank = Bank()
    private val archive = Archive()

    suspend fun place(order: Int): Int {
        coroutineScope {
            val reserved = async { shelf.reserve(order) }
            launch { bank.charge(if (fault == "argument" && order == 7) 8 else order) }
            reserved.await()
        }
        bank.score(order)
        withContext(Dispatchers.IO) { if (fault != "skipped" || order != 7) archive.store(order) }
        return if (fault == "result" && order == 7) 0 else order
    }

    fun placeNow(order: Int) = runBlocking { place(order) }
}

fun main(args: Array<String>) {
    val orders = Orders(args[0])
    for (dispatcher in listOf(Dispatchers.Default, Dispatchers.Unconfined)) {
        runBlocking { (1..20).forEach { launch(dispatcher) { runCatching { orders.place(it) } } } }
    }
    orders.placeNow(21)
}
