package policy

import (
	"testing"
	"time"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A stuckLanguage is in a function that takes no notice of cancellation.
type stuckLanguage struct {
	Language
	release <-chan struct{}
}

func (s stuckLanguage) Check(*Unit) ([]fault.Fault, error) {
	<-s.release
	return nil, nil
}

func TestRuleThatCannotBeCancelledIsLeftBehind(t *testing.T) {
	e := &Engine{timeout: 20 * time.Millisecond, languages: []Language{stuckLanguage{release: t.Context().Done()}}}
	objects, err := manifest.Parse("pod.yaml", []byte("{apiVersion: v1, kind: Pod}"))
	if err != nil {
		t.Fatal(err)
	}
	faults, err := e.Check(t.Context(), Input{Objects: objects})
	const want = "no rule was checked on this unit, because its policies ran past the time limit of 20ms"
	if err != nil || len(faults) != 1 || faults[0].Rule != fault.PolicyFailed || faults[0].Message != want {
		t.Errorf("got %v, %v", faults, err)
	}
}
