//! The part of `Sets.java` that a class uses.

const SETS: &str = include_str!("Sets.java");

/// The class `Sets`, with only the methods that some code calls, directly or through others.
pub fn sets_for(code: &str) -> String {
    let sets = SETS.replace("\r\n", "\n");
    let (opening, rest) = sets.split_once("{\n").expect("the class has a body");
    let methods: Vec<_> =
        rest.trim_end().trim_end_matches('}').split("\n\n").map(str::trim_end).collect();
    let name = |method: &str| {
        let head = method
            .lines()
            .find(|line| line.contains("static "))
            .and_then(|it| it.split('(').next());
        head.and_then(|head| head.rsplit(' ').next()).unwrap_or_default().to_owned()
    };
    let calls = |code: &str, name: &str| {
        code.split('(')
            .any(|before| before.rsplit(|it: char| !it.is_alphanumeric()).next() == Some(name))
    };
    let mut is_used: Vec<_> = methods.iter().map(|method| calls(code, &name(method))).collect();
    // A method calls only those before it.
    for caller in (0..methods.len()).rev() {
        for callee in 0..caller {
            is_used[callee] |= is_used[caller] && calls(methods[caller], &name(methods[callee]));
        }
    }
    let used: Vec<_> = methods.iter().zip(is_used).filter(|it| it.1).map(|it| *it.0).collect();
    format!("{opening}{{\n{}\n}}\n", used.join("\n\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_method_brings_those_that_it_calls_and_no_others() {
        let class = super::sets_for("x = Sets.intersectionAll(y);");
        let heads = class.lines().filter(|line| line.starts_with("    static "));
        let names: Vec<_> =
            heads.filter_map(|it| it.split('(').next()?.rsplit(' ').next()).collect();
        assert_eq!(names, ["any", "filter", "intersectionAll"]);
    }
}
