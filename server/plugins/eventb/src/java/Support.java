/** An event was called while its guard was false. */
public static class PreConditionViolatedException extends Exception {
    private static final long serialVersionUID = 1L;

    public PreConditionViolatedException(String message) {
        super(message);
    }
}

/** Settles what the model leaves open: the parameters of events that are not inputs, and choices of values. */
public interface Choices {
    /** Takes the first option. */
    Choices FIRST = new Choices() {
        @Override
        public <T> T choose(String name, Supplier<Set<T>> options) {
            return options.get().stream().findFirst().orElse(null);
        }
    };

    /** The value for a name such as "Event.parameter" or "Event.variable", or null if there is none. */
    <T> T choose(String name, Supplier<Set<T>> options);
}

/** A maplet. A relation or a function is a set of these. */
public static final class Pair<A, B> {
    public final A first;
    public final B second;

    public Pair(A first, B second) {
        this.first = first;
        this.second = second;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Pair
                && first.equals(((Pair<?, ?>) other).first)
                && second.equals(((Pair<?, ?>) other).second);
    }

    @Override
    public int hashCode() {
        return Objects.hash(first, second);
    }

    @Override
    public String toString() {
        return "(" + first + " |-> " + second + ")";
    }
}
