package programs;

/** What minijvm shows when it is given no arguments: a yield from inlined scopes, with a monitor held. */
public final class Demo {
    static final class Account { long balance; }
    static final class Receipt { long amount; }

    static Account open_(long balance) {
        Account a = new Account();
        a.balance = balance;
        return a;
    }

    static long interest(Account a, int percent) {
        Receipt r = new Receipt();
        r.amount = a.balance * percent / 100;
        Host.yield(r.amount);
        return r.amount;
    }

    static void credit_(Account a, int percent) {
        synchronized (a) { a.balance += interest(a, percent); }
    }

    @Cases({"1000 5"})
    static long save(long deposit, int percent) {
        Account a = open_(deposit);
        credit_(a, percent);
        return a.balance;
    }
}
