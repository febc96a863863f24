package flux

import (
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

func variablesOf(values map[string]string) *variables {
	v := &variables{
		limits: manifest.Limits(yamlfile.Limits{}.OrDefaults()),
		known:  map[string]tracing.Value{}, unknown: unknownVariables{}, uses: map[string]int{},
	}
	for name, value := range values {
		v.known[name] = tracing.Value{}.Derive(value)
	}
	return v
}

func TestExpandLeavesWhatIsUnknown(t *testing.T) {
	for _, test := range []struct {
		name, text, want string
		optional         bool
	}{
		{name: "a known variable is replaced though a source is absent", text: "${A}", want: "a"},
		{name: "an absent source may set a variable with a default", text: "${B:=b}", want: "${B}"},
		{name: "a part of an unknown value is unknown", text: "x-${B:0:1}-${#B}", want: "x-${B}-${B}"},
		{name: "an unknown default is not needed", text: "${A:=${B}}", want: "a"},
		{name: "an optional source leaves the default", text: "${B:=b} ${C}", want: "b ${C}", optional: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			v, room := variablesOf(map[string]string{"A": "a"}), int64(1000)
			v.absent, v.absentAreOptional = "may be set elsewhere", test.optional
			got, err := v.expand(test.text, &room)
			if err != nil || got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

// FuzzExpand holds that with every variable known, the result is envsubst's own and is no longer than its estimated cost.
func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"${A}", "$${A} $A", "${B:=${A}}", "${A//a/${A}}", "${A:1:-9}", "${A%%a*}", "${#A}", "${A", "${A^^}"} {
		f.Add(seed, "abca")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		const limit = 1 << 20
		value = strings.ToValidUTF8(strings.ReplaceAll(value, "\n", ""), "")
		v, room := variablesOf(map[string]string{"A": value}), int64(limit)
		got, err := v.expand(text, &room)
		if err != nil {
			return
		}
		want, err := envsubst.Eval(text, func(name string) (string, bool) { return v.known[name].Text(), true })
		if err != nil || got != want {
			t.Errorf("got %q; envsubst gives %q, %v", got, want, err)
		}
		// A change of case can lengthen a letter, or the replacement for a byte that is none.
		if cost := limit - room; int64(len(got)) > 3*cost {
			t.Errorf("the result has %d bytes, and was estimated at %d", len(got), cost)
		}
	})
}
