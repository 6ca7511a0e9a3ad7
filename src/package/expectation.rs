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
    Lower,
    Upper,
}

impl Requirement {
    /// One that holds for any results.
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

    pub fn is_about_tests(&self) -> bool {
        let is_any = |classes: &[Class]| Class::ALL.iter().all(|class| classes.contains(class));
        !is_any(&self.permitted) || !is_any(&self.required) || self.message.is_some()
    }
}

impl Expectation {
    pub fn must_be_right(&self) -> bool {
        self.requirements
            .iter()
            .any(|own| matches!(own.scope, Scope::Whole) && own.permitted == [Class::Accepted])
    }

    pub fn bounds(&self, bound: Bound) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(move |requirement| requirement.bound == Some(bound))
    }
}
