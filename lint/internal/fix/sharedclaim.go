package fix

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// sharedClaim is the rule, written in Rego, for replicas that share a ReadWriteOnce claim.
const sharedClaim = "shared-claim"

// sharedClaimSuggestions proposes a single replica, or a claim that several nodes can mount.
func (t *finder) sharedClaimSuggestions(f fault.Fault) []fault.Suggestion {
	w := t.original.workloadAt(t.original.index[f.Object])
	if w == nil || w.Pod == nil {
		return nil
	}
	var suggestions []fault.Suggestion
	if cause := w.ReplicasCause; isCount(cause, w.Replicas) && w.Autoscaler == nil {
		suggestions = append(suggestions, fault.Suggestion{
			Text:    fmt.Sprintf("lower %s from %d to 1", cause.Path[len(cause.Path)-1], w.Replicas),
			Changes: []fault.Change{{Object: cause.Object, Path: cause.Path, Value: 1}},
		})
	}
	for _, volume := range w.Pod.Spec.Volumes {
		// The access modes of a claim that exists cannot be changed.
		if volume.PersistentVolumeClaim == nil || t.subject.Previous != nil {
			continue
		}
		if claim := t.readWriteOnceClaim(w.Pod.Namespace, volume.PersistentVolumeClaim.ClaimName); claim != nil {
			suggestions = append(suggestions, fault.Suggestion{
				Text: fmt.Sprintf("make the claim %s ReadWriteMany (its storage class must offer that, and a claim that "+
					"exists must be made anew)", claim.Name),
				Changes: []fault.Change{{Object: claim, Path: manifest.Path{"spec", "accessModes", "0"}, Value: corev1.ReadWriteMany}},
			})
		}
	}
	return suggestions
}

func (t *finder) readWriteOnceClaim(namespace, name string) *manifest.Object {
	for i, object := range t.original.objects {
		if object.Kind == "PersistentVolumeClaim" && object.Name == name &&
			cmp.Or(object.Namespace, t.subject.Input.Namespaces[i]) == namespace &&
			yamlfile.String(object.Lookup("spec", "accessModes", "0")) == string(corev1.ReadWriteOnce) {
			return object
		}
	}
	return nil
}
