package workload

import (
	"slices"
	"strings"
)

// hooks returns the events at which Helm or Argo CD applies the object, in lower case. It is empty for most objects.
func (e *entry) hooks() []string {
	events := e.text("metadata", "annotations", "helm.sh/hook") + "," + e.text("metadata", "annotations", "argocd.argoproj.io/hook")
	return strings.FieldsFunc(strings.ToLower(events), func(r rune) bool { return r == ',' || r == ' ' })
}

func (d *pendingWorkload) readHooks() {
	events := d.entry.hooks()
	if len(events) == 0 {
		return
	}
	d.Phase = Beside
	// Argo CD does not tell an install from an upgrade.
	if slices.Contains(events, "pre-install") || slices.Contains(events, "presync") {
		d.Phase = PreInstall
	}
	d.UpgradeHook = slices.Contains(events, "pre-upgrade") || slices.Contains(events, "presync")
	if slices.Contains(events, "skip") {
		d.leaveUnplaced("Argo CD is told to skip it")
	}
	if !slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(event, "test") }) {
		d.leaveUnplaced("it is a test hook")
	}
}

// precedes reports whether the workload's pods have come and gone before the release creates the given object.
func (d *pendingWorkload) precedes(other *entry) bool {
	if d.Phase != PreInstall || d.UpgradeHook || other == nil || len(other.hooks()) > 0 {
		return false
	}
	return len(d.entry.hooks()) > 0 || d.entry.syncWave() < other.syncWave()
}
