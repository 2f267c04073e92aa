import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext

class Ledger {
    fun begin() {}

    fun post(amount: Int) = amount

    fun end() {}
}

class Account(private val ledger: Ledger) {
    private var balance = 10

    suspend fun withdraw(amount: Int, waits: Boolean): Int {
        ledger.begin()
        try {
            if (waits) {
                delay(1)
                withContext(Dispatchers.Default) { delay(1) }
            }
            balance -= ledger.post(amount)
            return balance
        } finally {
            ledger.end()
        }
    }
}

fun main(args: Array<String>) = runBlocking {
    val account = Account(Ledger())
    println(account.withdraw(1, false))
    println(account.withdraw(args[0].toInt(), true))
}
