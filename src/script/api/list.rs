//! How a file lists its bindings.

/// Declares `BINDINGS` for functions that only the prelude calls, or that stand in for Lua's own.
macro_rules! internal_bindings {
    ($($name:literal($($parameter:tt: $annotation:literal),*) => $run:path;)+) => {
        pub(super) const BINDINGS: &[$crate::script::raw::Binding<$crate::script::runtime::Runtime>] = &[$({
            use $crate::script::raw::{Binding, Body, Return, Signature};
            use $crate::script::runtime::{Call, Runtime};
            struct This;
            impl Body for This {
                type Data = Runtime;
                const SIGNATURE: &Signature = &Signature {
                    name: $name,
                    parameters: &[$($crate::script::raw::Parameter { spelling: stringify!($parameter), annotation: $annotation }),*],
                };

                #[inline(always)]
                fn run(call: &Call<'_>) -> $crate::error::Result<Return> {
                    call.check_shape(Self::SIGNATURE)?;
                    $run(call)
                }
            }
            Binding::of::<This>()
        }),+];
    };
}

/// Declares `BINDINGS` for functions of the manual, and for tests, their `DESCRIPTIONS`.
///
/// ```text
/// /// What the manual and the editor say about it.
/// "hud.age"(key: "string", [optional]: "number") -> (seconds: "number?")
///     => age, rust: "Store::reading", c: "luahud_age";
/// ```
///
/// Types are those of the Lua language server. A function that makes sense only in a script has no `rust` and no `c`.
macro_rules! bindings {
    ($(
        $(#[doc = $text:literal])*
        $name:literal($($parameter:tt: $annotation:literal),*) $(-> ($($result:ident: $result_type:literal),+))?
            => $run:path $(, rust: $rust:literal, c: $c:literal)?;
    )+) => {
        $crate::script::api::list::internal_bindings! { $($name($($parameter: $annotation),*) => $run;)+ }

        #[cfg(test)]
        pub(super) const DESCRIPTIONS: &[$crate::script::api::list::Description] = &[$(
            $crate::script::api::list::Description {
                text: &[$($text),*],
                results: &[$($((stringify!($result), $result_type)),+)?],
                rust_functions: concat!($($rust)?),
                c_functions: concat!($($c)?),
            }
        ),+];
    };
}

pub(super) use {bindings, internal_bindings};

/// What the list says about a binding, beside its signature.
#[cfg(test)]
pub(super) struct Description {
    /// The lines of its doc comment.
    pub text: &'static [&'static str],
    /// Each result's name and type.
    pub results: &'static [(&'static str, &'static str)],
    /// What does the same for a host, with spaces between several. Both are empty if only a script needs it.
    pub rust_functions: &'static str,
    pub c_functions: &'static str,
}
