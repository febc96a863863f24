package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
)

// A container is one that the author wrote, as it is after defaults and admission.
type container struct {
	corev1.Container
	ports, resources field
}

// containers leaves out those that a mesh injects, which have no place in an object.
func (p *problem) containers() []container {
	var written []container
	add := func(list string, containers []corev1.Container) {
		for i, c := range containers {
			if resources := p.fault.Workload.EditableField(list, strconv.Itoa(i), "resources"); resources.Object != nil {
				written = append(written, container{c, p.spec(list, strconv.Itoa(i), "ports"), p.current.fieldOf(resources)})
			}
		}
	}
	add("containers", p.fault.Workload.Pod.Spec.Containers)
	add("initContainers", p.fault.Workload.Pod.Spec.InitContainers)
	return written
}

// portConstraints lists the pod's host ports, as one constraint.
func (p *problem) portConstraints() []constraint {
	var ports []field
	for _, c := range p.containers() {
		for i, port := range c.Ports {
			if port.HostPort != 0 {
				ports = append(ports, c.ports.item(i).child("hostPort"))
			}
		}
	}
	if len(ports) == 0 {
		return nil
	}
	at, what := ports[0], "hostPort"
	if p.fault.Workload.Pod.Spec.HostNetwork {
		at, what = p.spec("hostNetwork"), "hostNetwork"
	}
	drop := at.remove()
	for _, port := range ports {
		drop = inOrder(drop, port.remove())
	}
	return []constraint{{cause: p.causeAt(at, "takes a port of the node"), drop: drop, remedies: func() []remedy {
		return remediesOn(at, propose(drops, drop, "remove %s, and reach the pods through a Service", what))
	}}}
}

// A request is what a container, or the pod as a whole, asks of one resource.
type request struct {
	resources field
	name      corev1.ResourceName
	amount    int64
	// of names the container, where the pod has several.
	of string
}

// isExact reports whether the resource cannot be overcommitted. The limit is then what counts, and a request must equal it.
func (r request) isExact() bool {
	return strings.Contains(string(r.name), "/") || strings.HasPrefix(string(r.name), corev1.ResourceHugePagesPrefix)
}

func (r request) set(amount int64) edit {
	value := cluster.Format(r.name, amount)
	requested := r.resources.child("requests", string(r.name))
	if !r.isExact() {
		return requested.set(value)
	}
	return func(d edited) edited {
		if requested.in(d) != nil {
			d = requested.set(value)(d)
		}
		return r.resources.child("limits", string(r.name)).set(value)(d)
	}
}

// requestsFor returns those for one resource, the largest first.
func (p *problem) requestsFor(name corev1.ResourceName) []request {
	var requests []request
	add := func(at field, resources corev1.ResourceRequirements, of string) {
		if quantity, ok := resources.Requests[name]; ok && !quantity.IsZero() {
			requests = append(requests, request{at, name, cluster.Amount(name, quantity), of})
		}
	}
	if whole := p.fault.Workload.Pod.Spec.Resources; whole != nil {
		add(p.spec("resources"), *whole, "")
	}
	containers := p.containers()
	for _, c := range containers {
		if len(containers) == 1 {
			add(c.resources, c.Resources, "")
		} else {
			add(c.resources, c.Resources, fmt.Sprintf(" of container %q", c.Name))
		}
	}
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(b.amount, a.amount) })
	return requests
}

// requestConstraints has a constraint for each resource that the pod asks for.
func (p *problem) requestConstraints() []constraint {
	var constraints []constraint
	for _, name := range slices.Sorted(maps.Keys(p.fault.Workload.Pod.Requests)) {
		requests := p.requestsFor(name)
		if len(requests) == 0 {
			continue
		}
		var drop []edit
		for _, r := range requests {
			drop = append(drop, r.set(0))
		}
		largest := requests[0]
		at := largest.resources.child("requests", string(name))
		if at.in(p.current.edited) == nil {
			at = largest.resources.child("limits", string(name))
		}
		constraints = append(constraints, constraint{
			cause: p.causeAt(at, "asks for "+cluster.Format(name, largest.amount)), drop: inOrder(drop...),
			remedies: func() []remedy { return []remedy{p.lowerRequest(largest)} },
		})
	}
	return constraints
}

// lowerRequest finds the largest round request that will do. No application is likely to run on less than a quarter.
func (p *problem) lowerRequest(r request) remedy {
	step := resize.Step(r.name, 2*r.amount)
	steps := int((r.amount + step - 1) / step)
	format := "lower the %s request%s %s"
	if !r.isExact() && r.resources.child("requests", string(r.name)).in(p.current.edited) == nil {
		format = "lower the %s request%s %s, by stating one"
	}
	return sizedRemedy(r.resources.topic(), loosens, 1, steps-(steps+3)/4, func(n int) candidate {
		amount, cost := int64(steps-n)*step, loosens
		if amount*2 < r.amount {
			cost = drops
		}
		return propose(cost, r.set(amount), format, r.name, r.of, amountChangeOf(r.name, r.amount, amount))
	})
}
