class Outbox {
    fun send(text: String, urgent: Boolean = false) = urgent && text.isEmpty()

    fun flush() {}
}

interface Greeter {
    val outbox: Outbox

    fun greet() {
        outbox.send("hello")
        outbox.flush()
    }
}

class Porter(override val outbox: Outbox) : Greeter

fun main() = Porter(Outbox()).greet()
