/** Gives the choices that a test has put in, in order. */
private static final class Script implements MACHINE.Choices {
    private final Map<String, Deque<Object>> values = new HashMap<>();

    void put(String name, Object value) {
        values.computeIfAbsent(name, key -> new ArrayDeque<>()).add(value);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T choose(String name, Supplier<Set<T>> options) {
        Deque<Object> queue = values.get(name);
        if (queue == null || queue.isEmpty()) {
            throw new IllegalStateException("The test has no choice for " + name);
        }
        return (T) queue.remove();
    }
}

@SafeVarargs
private static <T> Set<T> setOf(T... elements) {
    Set<T> result = new LinkedHashSet<>();
    for (T element : elements) {
        result.add(element);
    }
    return result;
}
