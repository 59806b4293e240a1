//! A number that stands for a cell, so that looking one up compares no bytes.

/// A short cell is its own fingerprint. A longer one gets a hash that is wide enough.
#[inline(always)]
pub(super) fn fingerprint(cell: &[u8]) -> u128 {
    let length = cell.len();
    let (low, high) = match (
        cell.first_chunk().zip(cell.last_chunk()),
        cell.first_chunk().zip(cell.last_chunk()),
    ) {
        _ if length > 15 => return xxhash_rust::xxh3::xxh3_128(cell),
        // The two halves overlap by a byte at least, which leaves room for the length.
        (Some((first, last)), _) => (u64::from_le_bytes(*first), u64::from_le_bytes(*last) & !0xff),
        (_, Some((first, last))) => {
            (u32::from_le_bytes(*first).into(), u64::from(u32::from_le_bytes(*last)) << 8)
        }
        _ => (cell.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), 0),
    };
    u128::from(high | length as u64) << 64 | u128::from(low)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn every_byte_and_the_length_count() {
        let mut seen = HashSet::new();
        for length in 0..20 {
            for changed in 0..=length {
                let cell = Vec::from_iter((0..length).map(|at| u8::from(at == changed)));
                assert!(seen.insert(super::fingerprint(&cell)), "{cell:?}");
            }
        }
    }
}
