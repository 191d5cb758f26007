package sim

import (
	"slices"
	"sort"
	"time"
)

// FirstAfter finds the first item later than t in a list that is in order of time.
func FirstAfter[T any](items []T, t time.Time, timeOf func(T) time.Time) int {
	return sort.Search(len(items), func(i int) bool { return timeOf(items[i]).After(t) })
}

// InsertByTime adds an item to such a list, after any that have the same time.
func InsertByTime[T any](items []T, item T, timeOf func(T) time.Time) []T {
	return slices.Insert(items, FirstAfter(items, timeOf(item), timeOf), item)
}
