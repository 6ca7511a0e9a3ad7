//! The instruction set that the vector code runs on.

use std::{fmt, str::FromStr};

use fearless_simd::Level;

/// A vector instruction set that this CPU has.
///
/// ```
/// use dpbatch::Isa;
///
/// let best = Isa::default();
/// assert_eq!(best.to_string(), Isa::available()[0].to_string());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Level);

impl Isa {
    /// Every instruction set that this CPU has, best first.
    pub fn available() -> Vec<Isa> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2).or(Some(best)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Isa).collect()
    }

    fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "scalar",
        }
    }
}

impl Default for Isa {
    /// The best instruction set that this CPU has.
    fn default() -> Self {
        Isa(Level::new())
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Isa {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Isa::available();
        let wanted = name.replace('-', "");
        let found = available.iter().find(|isa| isa.name().eq_ignore_ascii_case(&wanted));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|isa| isa.name()).collect();
            format!("this CPU has {}", names.join(", "))
        })
    }
}
