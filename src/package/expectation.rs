//! What a package expects of one of its solutions.

/// The verdicts that expectations tell apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Accepted,
    WrongAnswer,
    TimeLimit,
    RuntimeError,
}

impl Class {
    pub const ALL: [Class; 4] =
        [Class::Accepted, Class::WrongAnswer, Class::TimeLimit, Class::RuntimeError];

    pub fn code(self) -> &'static str {
        ["AC", "WA", "TLE", "RTE"][self as usize]
    }
}

#[derive(Clone, Default)]
pub struct Expectation {
    /// The class of its verdict on the whole problem.
    pub verdict: Option<Class>,
    /// Whether its score must fall short of the best.
    pub is_partial: bool,
    pub requirements: Vec<Requirement>,
}

/// What must hold on some of the tests.
#[derive(Clone)]
pub struct Requirement {
    /// Where the package says so, for messages.
    pub origin: String,
    pub scope: Scope,
    /// Every test must have one of these.
    pub permitted: Vec<Class>,
    /// Some test must have one of these.
    pub required: Vec<Class>,
    /// The range of the score of each group of the scope.
    pub score: Option<[f64; 2]>,
    /// What the checker must say on some test.
    pub message: Option<String>,
    pub bound: Option<Bound>,
}

#[derive(Clone)]
pub enum Scope {
    Whole,
    /// By their positions in the package.
    Part {
        tests: Vec<usize>,
        groups: Vec<usize>,
    },
}

/// How the solution's slowest time in a scope bounds the time limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// The limit must be above that time.
    Lower,
    /// The limit must be below it.
    Upper,
}

impl Requirement {
    /// A requirement that any results meet.
    pub fn any(origin: &str) -> Requirement {
        Requirement {
            origin: origin.into(),
            scope: Scope::Whole,
            permitted: Class::ALL.into(),
            required: Class::ALL.into(),
            score: None,
            message: None,
            bound: None,
        }
    }

    /// The tests of its scope, in a package of `count`.
    pub fn tests(&self, count: usize) -> Box<dyn Iterator<Item = usize> + '_> {
        match &self.scope {
            Scope::Whole => Box::new(0..count),
            Scope::Part { tests, .. } => Box::new(tests.iter().copied()),
        }
    }

    /// Whether it restricts the results of single tests, and not only scores or times.
    pub fn is_about_tests(&self) -> bool {
        let is_any = |classes: &[Class]| Class::ALL.iter().all(|class| classes.contains(class));
        !is_any(&self.permitted) || !is_any(&self.required) || self.message.is_some()
    }
}

impl Expectation {
    /// Whether every test must be accepted.
    pub fn must_be_right(&self) -> bool {
        self.requirements
            .iter()
            .any(|own| matches!(own.scope, Scope::Whole) && own.permitted == [Class::Accepted])
    }

    /// Whether the time limit must leave room for this solution, and so may be inferred from it.
    pub fn must_be_in_time(&self) -> bool {
        self.bounds(Bound::Lower).next().is_some()
    }

    /// The requirements that bound the time limit on this side.
    pub fn bounds(&self, bound: Bound) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(move |requirement| requirement.bound == Some(bound))
    }
}
