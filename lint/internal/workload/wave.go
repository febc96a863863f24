package workload

import (
	"slices"
	"strconv"
	"strings"
)

// syncWave returns the object's wave in a sync by Argo CD. A Helm hook's weight stands in for it.
func (e *entry) syncWave() int {
	for _, key := range []string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if wave, err := strconv.Atoi(strings.TrimSpace(e.text("metadata", "annotations", key))); err == nil {
			return wave
		}
	}
	return 0
}

// orderByWave models Argo CD's sync waves. A wave starts only when the one before it is healthy, and a Job is healthy once it has
// finished. So a Job never has to fit beside the pods of a later wave. As a hook, it runs again in each later sync, beside them.
func (b *builder) orderByWave() {
	lastWave := map[string]int{}
	for _, d := range b.workloads {
		if last, seen := lastWave[d.entry.namespace]; d.Phase == Release && (!seen || d.entry.syncWave() > last) {
			lastWave[d.entry.namespace] = d.entry.syncWave()
		}
	}
	for _, d := range b.workloads {
		events := d.entry.hooks()
		last, seen := lastWave[d.entry.namespace]
		isHook := slices.Contains(events, "sync")
		if d.entry.Kind == "Job" && (len(events) == 0 || isHook) && seen && d.entry.syncWave() < last {
			d.Phase, d.UpgradeHook = PreInstall, isHook
		}
	}
}
