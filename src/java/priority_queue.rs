//! Models Java's `PriorityQueue`: a binary heap that gives up its items in the same order. That order shows at ties,
//! and where Hadoop's comparison is not a proper order.

#[derive(Clone, Debug)]
pub struct PriorityQueue<T>(Vec<T>);

impl<T> Default for PriorityQueue<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// `order` is passed on each call, because it looks at figures that change while the items wait.
impl<T> PriorityQueue<T> {
    pub fn push(&mut self, item: T, order: impl Fn(&T, &T) -> std::cmp::Ordering) {
        let mut at = self.0.len();
        let heap = &mut self.0;
        heap.push(item);
        while at > 0 && order(&heap[at], &heap[(at - 1) / 2]).is_lt() {
            heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    pub fn pop(&mut self, order: impl Fn(&T, &T) -> std::cmp::Ordering) -> Option<T> {
        let mut at = 0;
        let heap = &mut self.0;
        let first = (!heap.is_empty()).then(|| heap.swap_remove(0))?;
        while let Some(left) = heap.get(2 * at + 1) {
            let child = 2 * at + 1 + usize::from(heap.get(2 * at + 2).is_some_and(|right| order(left, right).is_gt()));
            if order(&heap[at], &heap[child]).is_le() {
                break;
            }
            heap.swap(at, child);
            at = child;
        }
        Some(first)
    }

    /// The next item to come out is first. The rest are in no useful order.
    pub fn items(&self) -> &[T] {
        &self.0
    }
}
