//! The order and the loops of a function's blocks.

/// For each block of a graph that starts at block 0.
pub(super) struct Flow {
    /// Its place in an order in which only the jumps that repeat a loop go back.
    pub place: Vec<usize>,
    /// The first block of the innermost loop around it. For such a block itself, that of the next loop.
    outer: Vec<Option<usize>>,
    pub starts_loop: Vec<bool>,
}

impl Flow {
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let count = successors.len();
        // When a search in depth came to each block, and when it left it.
        let mut entered = vec![usize::MAX; count];
        let mut left = vec![0; count];
        let mut found = Vec::new();
        let mut finished = 0;
        for root in 0..count {
            let mut stack = vec![(root, 0)];
            while let Some((block, next)) = stack.pop() {
                if next == 0 {
                    if entered[block] != usize::MAX {
                        continue;
                    }
                    entered[block] = found.len();
                    found.push(block);
                }
                if let Some(&successor) = successors[block].get(next) {
                    stack.extend([(block, next + 1), (successor, 0)]);
                } else {
                    finished += 1;
                    left[block] = finished;
                }
            }
        }
        let mut predecessors = vec![Vec::new(); count];
        for (block, successors) in successors.iter().enumerate() {
            successors.iter().for_each(|&successor| predecessors[successor].push(block));
        }

        let place = left.iter().map(|left| count - left).collect();
        let mut flow = Self { place, outer: vec![None; count], starts_loop: vec![false; count] };
        // Inner loops come first. A loop is what leads back to its start, of what the search found from there.
        for &start in found.iter().rev() {
            let is_below = |block: &usize| entered[*block] >= entered[start] && left[*block] <= left[start];
            let mut pending = Vec::from_iter(predecessors[start].iter().copied().filter(is_below));
            flow.starts_loop[start] = !pending.is_empty();
            while let Some(block) = pending.pop() {
                let block = flow.loops_around(block).last().unwrap_or(block);
                if block != start {
                    flow.outer[block] = Some(start);
                    pending.extend(predecessors[block].iter().copied().filter(is_below));
                }
            }
        }
        flow
    }

    /// The first blocks of the loops that `block` is in, from the inside out.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        let innermost = if self.starts_loop[block] { Some(block) } else { self.outer[block] };
        std::iter::successors(innermost, |start| self.outer[*start])
    }
}

#[test]
fn loops_nest_whatever_the_layout() {
    // The outer loop is entered at its last block, 4. Block 2 is a loop by itself, and 3 may break out to 5.
    let flow = Flow::new(&[vec![4], vec![2, 3], vec![2, 3], vec![4, 5], vec![1, 5], vec![]]);
    let loops = Vec::from_iter((0..6).map(|block| Vec::from_iter(flow.loops_around(block))));
    assert_eq!(loops, [vec![], vec![4], vec![2, 4], vec![4], vec![4], vec![]]);
    assert_eq!(flow.place, [0, 2, 3, 4, 1, 5]);
}
