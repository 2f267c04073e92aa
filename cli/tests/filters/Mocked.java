/** An inline mock has the class of a real object, and takes its place once the clause has a filter. */
public class Mocked {
    static class Person {
        int age = 30;

        int getAge() {
            return age;
        }
    }

    static class Car {
        Person owner = new Person();

        void drive() {}

        void park() {}
    }

    public static void main(String[] args) {
        Car car = new Car();
        for (int i = 0; i < 260; i++) {
            if (i == 250) car.owner = org.mockito.Mockito.mock(Person.class);
            car.drive();
            car.park();
        }
    }
}
