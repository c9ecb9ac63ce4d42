//! Models Java's `TreeSet`, for sorting by an order that can go round in circles. The outcome then depends on which
//! pairs are compared, so this module builds the same red-black tree as Java.

use std::cmp::Ordering;

pub fn sort<T: Copy>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    let mut children = vec![[None::<usize>; 2]; items.len()];
    let mut red = vec![true; items.len()];
    let mut root = 0;
    for new in 1..items.len() {
        red[root] = false;
        // Each ancestor of the new node, with the side taken there.
        let mut path = Vec::new();
        let mut next = Some(root);
        while let Some(node) = next {
            let side = usize::from(order(&items[new], &items[node]).is_gt());
            path.push((node, side));
            next = children[node][side];
            children[node][side].get_or_insert(new);
        }
        let mut node = new;
        while let [.., (grandparent, outer), (mut parent, inner)] = path[..]
            && red[parent]
        {
            path.truncate(path.len() - 2);
            red[grandparent] = true;
            if let Some(uncle) = children[grandparent][1 - outer].filter(|&uncle| red[uncle]) {
                red[parent] = false;
                red[uncle] = false;
                node = grandparent;
                continue;
            }
            if inner != outer {
                children[parent][inner] = children[node][outer].replace(parent);
                parent = node;
            }
            children[grandparent][outer] = children[parent][1 - outer].replace(grandparent);
            red[parent] = false;
            match path.last() {
                Some(&(above, side)) => children[above][side] = Some(parent),
                None => root = parent,
            }
            break;
        }
    }
    let mut sorted = Vec::new();
    let mut above = Vec::new();
    let mut next = (!items.is_empty()).then_some(root);
    loop {
        above.extend(std::iter::successors(next, |&node| children[node][0]));
        let Some(node) = above.pop() else { break };
        sorted.push(items[node]);
        next = children[node][1];
    }
    items.copy_from_slice(&sorted);
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_consistent_order_comes_out_as_from_any_sort() {
        for step in [1, 7, 38, 100] {
            let mut numbers: Vec<_> = (0..101).map(|index| index * step % 101).collect();
            super::sort(&mut numbers, Ord::cmp);
            assert!(numbers.into_iter().eq(0..101));
        }
    }
}
