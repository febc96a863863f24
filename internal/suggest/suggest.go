// Package suggest finds the name that a misspelt one was meant to be, and words the choices that there are.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest returns the candidate closest to word, and whether it is close enough to be a likely slip.
// Of equally close candidates, the first in alphabetical order wins, so the answer is stable.
func Nearest(word string, candidates []string) (string, bool) {
	best, least := "", -1
	for _, candidate := range candidates {
		d := Distance(strings.ToLower(word), strings.ToLower(candidate))
		if least < 0 || d < least || d == least && candidate < best {
			best, least = candidate, d
		}
	}
	return best, least >= 0 && least <= max(1, (len(word)+1)/3)
}

// OneApart reports whether one keystroke, or one swap of neighbours, turns a into b.
func OneApart(a, b string) bool { return Distance(a, b) == 1 }

// Distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func Distance(a, b string) int {
	before, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := previous[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			current[j] = min(substitute, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], before[j-2]+1)
			}
		}
		before, previous, current = previous, current, before
	}
	return previous[len(b)]
}

// OneOf lists choices as a sentence does: "a, b or c".
func OneOf[T ~string](choices []T) string {
	var text strings.Builder
	for i, choice := range choices {
		if i == len(choices)-1 && i > 0 {
			text.WriteString(" or ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(choice))
	}
	return text.String()
}

// AllOf lists items as a sentence does: "a, b and c". A list that is longer than most by two or more is cut there, and
// the rest are counted: "a, b and 3 more".
func AllOf(items []string, most int) string {
	switch {
	case len(items) > most+1:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	case len(items) > 1:
		return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
	}
	return strings.Join(items, "")
}

// OneLine makes a text of several lines fit in a message, with one space for each run of white space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
