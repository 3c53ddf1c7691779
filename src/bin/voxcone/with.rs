//! Struct update syntax for the library's structs, which do not allow it since they may gain fields.

/// `with!(Light { enabled: false, ..sun })` gives what the same expression would inside the library.
macro_rules! with {
    ($type:ident { $($field:ident $(: $value:expr)?,)+ ..$base:expr }) => {{
        let values = ($(with!(@value $field $($value)?),)+);
        let mut changed: $type = $base;
        ($(changed.$field,)+) = values;
        changed
    }};
    (@value $field:ident $value:expr) => { $value };
    (@value $field:ident) => { $field };
}
