//! The layers of a DP from last to first, in the memory of about 2√n of them.

pub struct History<Layer, Step> {
    /// The layers before every `stride`-th step.
    saved: Vec<Layer>,
    pub last: Layer,
    stride: usize,
    steps: usize,
    step: Step,
}

impl<Layer: Clone, Step: Fn(&Layer, usize) -> Layer> History<Layer, Step> {
    pub fn record(first: Layer, steps: usize, step: Step) -> Self {
        let (stride, mut saved, mut last) = (steps.isqrt().max(1), Vec::new(), first);
        for index in 0..steps {
            if index % stride == 0 {
                saved.push(last.clone());
            }
            last = step(&last, index);
        }
        History { saved, last, stride, steps, step }
    }

    /// Calls `undo` with each step's index and the layer before it, last step first.
    pub fn rewind(mut self, mut undo: impl FnMut(usize, &Layer)) {
        while let Some(saved) = self.saved.pop() {
            let start = self.saved.len() * self.stride;
            let mut layers = vec![saved];
            for index in start..self.steps.min(start + self.stride) - 1 {
                layers.push((self.step)(&layers[index - start], index));
            }
            layers.iter().enumerate().rev().for_each(|(offset, layer)| undo(start + offset, layer));
        }
    }
}
