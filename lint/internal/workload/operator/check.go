package operator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
)

// mappableFields lists the fields of a pod's spec that bear on where it runs.
func mappableFields() []string {
	return []string{
		"affinity", "containers", "hostNetwork", "initContainers", "nodeSelector", "priorityClassName", "resourceClaims",
		"runtimeClassName", "schedulerName", "tolerations", "topologySpreadConstraints", "volumes",
	}
}

// Check returns the first error in a mapping that shows without a resource to apply it to.
func Check(kind *podmap.Kind) error {
	switch {
	case kind.Kind == "*" && kind.Group == "":
		return errors.New("every kind cannot be mapped without a group")
	case (len(kind.Parent.Kinds) == 0) != (kind.Parent.Name == ""):
		return errors.New("a parent needs both kinds and name")
	}
	errs := []error{checkPaths(kind.Parent.Name)}
	for _, pods := range groupsOf(kind) {
		errs = append(errs, checkPods(pods))
	}
	return cmp.Or(errs...)
}

func checkPods(pods podmap.Pods) error {
	likes := []string{"CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "StatefulSet"}
	if pods.Like != "" && !slices.Contains(likes, pods.Like) {
		return fmt.Errorf("it cannot be like %q; use one of %s", pods.Like, strings.Join(likes, ", "))
	}
	if pods.Owner != "" && !strings.Contains(pods.Owner, "/") {
		return fmt.Errorf("owner is %q; write it as Kind/name", pods.Owner)
	}
	errs := []error{
		checkPaths(pods.When, pods.Unless, pods.At, pods.Times, pods.Replicas, pods.MaxReplicas, pods.Ordered),
		checkPaths(pods.Template, pods.Labels, pods.Resources),
		checkPaths(slices.Sorted(maps.Values(pods.Let))...),
		checkTexts(pods.Name, pods.Owner, pods.Container),
		checkTexts(slices.Sorted(maps.Values(pods.Selector))...),
		checkNodes(pods.Strategy),
	}
	for _, name := range slices.Sorted(maps.Keys(pods.Fields)) {
		if !slices.Contains(mappableFields(), name) {
			return fmt.Errorf("the field %q cannot be mapped; use one of %s", name, strings.Join(mappableFields(), ", "))
		}
		errs = append(errs, checkPaths(pods.Fields[name]))
	}
	for _, p := range slices.Concat(pods.Patches, pods.Defaults) {
		errs = append(errs, checkPaths(p.When, p.Unless, p.Each), checkNodes(p.Labels, p.Spec, p.Container, p.Requires))
	}
	for _, c := range pods.Claims {
		if c.Name == "" || c.Names != "" && strings.Count(c.Names, "*") != 1 {
			return errors.New("a claim needs a name, and its names, if given, one *")
		}
		errs = append(errs, checkPaths(c.When, c.Unless, c.Each), checkTexts(c.Name, c.Names), checkNodes(c.Spec))
	}
	for _, b := range pods.Budgets {
		errs = append(errs, checkPaths(b.When, b.Unless), checkNodes(b.Spec))
	}
	for _, u := range pods.Unchecked {
		if u.Reason == "" {
			return errors.New("an entry of unchecked needs a reason")
		}
		errs = append(errs, checkPaths(u.When, u.Unless))
	}
	return cmp.Or(errs...)
}

func checkPaths(texts ...string) error {
	for _, text := range texts {
		if _, err := parse(text); text != "" && err != nil {
			return err
		}
	}
	return nil
}

func checkTexts(texts ...string) error {
	for _, text := range texts {
		for _, piece := range splitText(text) {
			if err := checkPaths(piece); isExpression(piece) && err != nil {
				return err
			}
		}
	}
	return nil
}

func checkNodes(nodes ...*yaml.Node) error {
	for _, node := range nodes {
		if node == nil {
			continue
		}
		if err := cmp.Or(checkTexts(node.Value), checkNodes(node.Content...)); err != nil {
			return err
		}
	}
	return nil
}
