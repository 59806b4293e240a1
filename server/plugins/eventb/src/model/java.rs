//! The names that Java allows.

pub const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const \
    continue default do double else enum extends false final finally float for goto if implements \
    import instanceof int interface long native new null package private protected public return \
    short static strictfp super switch synchronized this throw throws transient true try void \
    volatile while";
/// These can name a package, but not a class.
pub const RESTRICTED: &str = "permits record sealed var yield";

pub fn is_java_package(text: &str) -> bool {
    text.split('.').all(|part| {
        part.starts_with(|it: char| it.is_ascii_alphabetic())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
            && KEYWORDS.split(' ').all(|word| word != part)
    })
}

/// Whether it can name a class. Sets cannot hold a primitive type.
pub fn is_java_type(text: &str) -> bool {
    let class = text.rsplit('.').next();
    is_java_package(text) && RESTRICTED.split(' ').all(|word| Some(word) != class)
}
