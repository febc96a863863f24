package trace

import "strings"

// maxReads bounds the reads that a Recorder lists.
const maxReads = 20_000

// KeysRead returns each values key that the templates read, whether or not it is set, in the order of their first reads.
// It is empty unless ListsReads was set.
func (r *Recorder) KeysRead() [][]string {
	var keys [][]string
	seen := map[string]bool{}
	for _, read := range r.reads {
		for _, trail := range r.Follow(read, 0, whole) {
			name := strings.Join(trail.Values, "\x00")
			if len(trail.Values) > 0 && !seen[name] {
				seen[name] = true
				keys = append(keys, trail.Values)
			}
		}
	}
	return keys
}
