/** Event-B's operators. None changes its arguments. */
private static final class Sets {
    @SafeVarargs
    static <T> Set<T> of(T... elements) {
        Set<T> result = new LinkedHashSet<>();
        for (T element : elements) {
            result.add(element);
        }
        return result;
    }

    static <T> T undefined(String cause) {
        throw new IllegalStateException("No value: " + cause);
    }

    static boolean defined(Supplier<Object> value) {
        try {
            value.get();
            return true;
        } catch (IllegalStateException | ArithmeticException | java.util.NoSuchElementException e) {
            return false;
        }
    }

    static <T, R> R let(T value, Function<T, R> body) {
        return body.apply(value);
    }

    static <T> boolean any(Set<T> set, Predicate<T> test) {
        return set.stream().anyMatch(test);
    }

    static <T, R> Set<R> gather(Set<T> set, Function<T, Set<R>> part) {
        Set<R> result = new LinkedHashSet<>();
        set.forEach(element -> result.addAll(part.apply(element)));
        return result;
    }

    static <T> Set<T> filter(Set<T> set, Predicate<T> test) {
        Set<T> result = new LinkedHashSet<>(set);
        result.removeIf(test.negate());
        return result;
    }

    static <T, R> Set<R> map(Set<T> set, Function<T, R> change) {
        Set<R> result = new LinkedHashSet<>();
        set.forEach(element -> result.add(change.apply(element)));
        return result;
    }

    static long divide(long a, long b) {
        return b == -1 ? Math.negateExact(a) : a / b;
    }

    static long modulo(long a, long b) {
        return a >= 0 && b > 0 ? a % b : Sets.<Long>undefined(a + " mod " + b);
    }

    static long power(long a, long b) {
        long result = a >= 0 && b >= 0 ? 1L : Sets.<Long>undefined(a + " ^ " + b);
        for (long i = 0; i < Math.min(b, 64); i++) {
            result = Math.multiplyExact(result, a);
        }
        return result;
    }

    static Set<Long> interval(long low, long high) {
        Set<Long> result = new LinkedHashSet<>();
        java.util.stream.LongStream.rangeClosed(low, high).forEach(result::add);
        return result;
    }

    /** The integers that are tried where the model leaves out a bound. */
    static Set<Long> window(long low, long high, long min, long max) {
        if (low > max) {
            return interval(low, Math.addExact(low, max - min));
        }
        if (high < min) {
            return interval(Math.subtractExact(high, max - min), high);
        }
        return interval(Math.max(low, min), Math.min(high, max));
    }

    static <T> Set<T> union(Set<T> a, Set<T> b) {
        Set<T> result = new LinkedHashSet<>(a);
        result.addAll(b);
        return result;
    }

    static <T> Set<T> intersection(Set<T> a, Set<T> b) {
        return filter(a, b::contains);
    }

    static <T> Set<T> difference(Set<T> a, Set<T> b) {
        return filter(a, element -> !b.contains(element));
    }

    static <T> Set<T> unionAll(Set<Set<T>> sets) {
        return gather(sets, set -> set);
    }

    static <T> Set<T> intersectionAll(Set<Set<T>> sets) {
        return filter(sets.iterator().next(), element -> !any(sets, set -> !set.contains(element)));
    }

    static <A, B> Set<Pair<A, B>> product(Set<A> from, Set<B> to) {
        return gather(from, a -> map(to, b -> new Pair<A, B>(a, b)));
    }

    static <T> Set<Set<T>> powerset(Set<T> set) {
        Set<Set<T>> result = Sets.<Set<T>>of(Sets.<T>of());
        for (T element : set) {
            result.addAll(map(result, subset -> union(subset, Sets.<T>of(element))));
        }
        return result;
    }

    static <A, B> Set<A> domain(Set<Pair<A, B>> relation) {
        return map(relation, pair -> pair.first);
    }

    static <A, B> Set<B> range(Set<Pair<A, B>> relation) {
        return map(relation, pair -> pair.second);
    }

    static <A, B> Set<Pair<B, A>> inverse(Set<Pair<A, B>> relation) {
        return map(relation, pair -> new Pair<B, A>(pair.second, pair.first));
    }

    static <A, B> boolean isFunction(Set<Pair<A, B>> relation) {
        return domain(relation).size() == relation.size();
    }

    static <A, B> Set<Pair<A, B>> keepDomain(Set<Pair<A, B>> relation, Set<A> set) {
        return filter(relation, pair -> set.contains(pair.first));
    }

    static <A, B> Set<Pair<A, B>> dropDomain(Set<Pair<A, B>> relation, Set<A> set) {
        return filter(relation, pair -> !set.contains(pair.first));
    }

    static <A, B> Set<Pair<A, B>> keepRange(Set<Pair<A, B>> relation, Set<B> set) {
        return filter(relation, pair -> set.contains(pair.second));
    }

    static <A, B> Set<Pair<A, B>> dropRange(Set<Pair<A, B>> relation, Set<B> set) {
        return filter(relation, pair -> !set.contains(pair.second));
    }

    static <A, B> Set<B> image(Set<Pair<A, B>> relation, Set<A> set) {
        return range(keepDomain(relation, set));
    }

    static <A, B> B apply(Set<Pair<A, B>> function, A argument) {
        Set<B> images = image(function, Sets.<A>of(argument));
        return images.size() == 1 ? images.iterator().next() : Sets.<B>undefined("image of " + argument);
    }

    static <A, B> Set<Pair<A, B>> override(Set<Pair<A, B>> old, Set<Pair<A, B>> changes) {
        return union(dropDomain(old, domain(changes)), changes);
    }

    static <A, B, C> Set<Pair<A, C>> compose(Set<Pair<A, B>> first, Set<Pair<B, C>> then) {
        return gather(first, pair -> product(Sets.<A>of(pair.first), image(then, Sets.<B>of(pair.second))));
    }

    static <A, B, C> Set<Pair<A, Pair<B, C>>> directProduct(Set<Pair<A, B>> p, Set<Pair<A, C>> q) {
        return gather(p, pair -> map(image(q, Sets.<A>of(pair.first)),
                c -> new Pair<A, Pair<B, C>>(pair.first, new Pair<B, C>(pair.second, c))));
    }

    static <A, B, C, D> Set<Pair<Pair<A, C>, Pair<B, D>>> parallelProduct(Set<Pair<A, B>> p, Set<Pair<C, D>> q) {
        return gather(p, x -> map(q, y -> new Pair<Pair<A, C>, Pair<B, D>>(
                new Pair<A, C>(x.first, y.first), new Pair<B, D>(x.second, y.second))));
    }

    static <A, B> Set<Set<Pair<A, B>>> functions(Set<A> from, Set<B> to, boolean total, boolean injective) {
        Set<Set<Pair<A, B>>> result = Sets.<Set<Pair<A, B>>>of(Sets.<Pair<A, B>>of());
        for (A a : from) {
            Set<Set<Pair<A, B>>> longer = gather(result, f -> map(injective ? difference(to, range(f)) : to,
                    b -> union(f, Sets.<Pair<A, B>>of(new Pair<A, B>(a, b)))));
            result = total ? longer : union(result, longer);
        }
        return result;
    }
}
