//! Groups of tests, and how a group's result follows from those of its members.

pub struct Group {
    /// Such as `secret/small`.
    pub name: String,
    /// In the order in which they are judged.
    pub members: Vec<Member>,
    pub on_failure: OnFailure,
    pub grading: Grading,
    /// The scores that it may get.
    pub range: [f64; 2],
    /// Earlier groups that must have passed every test. If one has not, this one scores 0.
    pub requires: Vec<usize>,
}

/// A test or a subgroup, by its position in the package.
#[derive(Clone, Copy)]
pub enum Member {
    Test(usize),
    Group(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnFailure {
    Stop,
    GoOn,
}

#[derive(Clone)]
pub enum Grading {
    Rule(GradingRule),
    /// By the package's grader.
    Program {
        arguments: Vec<String>,
    },
}

#[derive(Clone, Copy, Default)]
pub struct GradingRule {
    pub verdict: VerdictRule,
    pub score: ScoreRule,
    /// Whether only the last member counts, which leaves out the samples.
    pub only_last: bool,
    /// Whether one member that passes is enough.
    pub accepts_any: bool,
    /// Whether each score is rounded down to whole points.
    pub rounds_down: bool,
}

#[derive(Clone, Copy, Default)]
pub enum VerdictRule {
    #[default]
    FirstFailure,
    WorstFailure,
    AlwaysAccepted,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScoreRule {
    #[default]
    Sum,
    Mean,
    Min,
    Max,
    /// These points if every test passes, and otherwise none.
    AllOrNothing(f64),
    /// These points times the least score, where each test is worth 1.
    ScaledMin(f64),
    /// These points if every test passes, and otherwise the sum.
    SumUnlessPerfect(f64),
    /// These points are taken away unless every test passes.
    Penalty(f64),
}

impl Group {
    pub const ANY_SCORE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// A group that passes if all its members do.
    pub fn pass_fail(name: &str) -> Group {
        Group {
            name: name.into(),
            members: Vec::new(),
            on_failure: OnFailure::Stop,
            grading: Grading::Rule(GradingRule::default()),
            range: Group::ANY_SCORE,
            requires: Vec::new(),
        }
    }

    pub fn subgroups(&self) -> impl Iterator<Item = usize> {
        self.members.iter().filter_map(|member| match member {
            Member::Group(group) => Some(*group),
            Member::Test(_) => None,
        })
    }
}
