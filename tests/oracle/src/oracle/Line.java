package oracle;

import java.util.*;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * A skip list in which no entry has drawn an upper level, so that every search goes from the head. It has what the
 * ordering policies use.
 */
public final class Line<E> extends ConcurrentSkipListSet<E> {
  private final List<E> entries = new ArrayList<>();

  public Line(Comparator<? super E> comparator) {
    super(comparator);
  }

  /** The place of an equal entry, or the complement of the place for one. */
  private int seek(E entry) {
    for (int place = 0; place < entries.size(); place++) {
      int verdict = comparator().compare(entry, entries.get(place));
      if (verdict <= 0) {
        return verdict == 0 ? place : ~place;
      }
    }
    return ~entries.size();
  }

  @Override
  public boolean add(E entry) {
    int place = seek(entry);
    if (place < 0) {
      entries.add(~place, entry);
    }
    return place < 0;
  }

  @Override
  @SuppressWarnings("unchecked")
  public boolean remove(Object entry) {
    int place = seek((E) entry);
    return place >= 0 && entries.remove(place) != null;
  }

  @Override
  @SuppressWarnings("unchecked")
  public boolean contains(Object entry) {
    return seek((E) entry) >= 0;
  }

  @Override
  public int size() {
    return entries.size();
  }

  @Override
  public boolean isEmpty() {
    return entries.isEmpty();
  }

  @Override
  public Spliterator<E> spliterator() {
    return List.copyOf(entries).spliterator();
  }

  @Override
  public Iterator<E> iterator() {
    return over(List.copyOf(entries).iterator());
  }

  @Override
  public Iterator<E> descendingIterator() {
    List<E> reversed = new ArrayList<>(entries);
    Collections.reverse(reversed);
    return over(reversed.iterator());
  }

  /** As in the original, removal searches for the entry anew. */
  private Iterator<E> over(Iterator<E> snapshot) {
    return new Iterator<>() {
      private E last;

      @Override
      public boolean hasNext() {
        return snapshot.hasNext();
      }

      @Override
      public E next() {
        return last = snapshot.next();
      }

      @Override
      public void remove() {
        Line.this.remove(last);
      }
    };
  }
}
