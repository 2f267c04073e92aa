public class Fares {
    enum Ticket { SINGLE, RETURN }

    static int cents(int kilometres, Ticket ticket) {
        // The bug: the discount on a long journey takes the fare below the minimum. With 200 for 2000, the contract holds.
        int single = 150 + 10 * kilometres - (kilometres >= 100 ? 2000 : 0);
        return ticket == Ticket.RETURN ? 2 * single : single;
    }

    public static void main(String[] args) {
        Ticket ticket = Ticket.valueOf(new java.util.Scanner(System.in).nextLine());
        System.out.println(cents(Integer.parseInt(args[0]), ticket));
    }
}
