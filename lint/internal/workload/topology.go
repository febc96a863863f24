package workload

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/lint/internal/workload/schema"
)

// provisioned returns the supply of a class that makes volumes on demand.
func (b *builder) provisioned(class *storagev1.StorageClass) *Supply {
	supply := &Supply{Count: Provisioned, Zonal: isZonal(class)}
	if len(class.AllowedTopologies) == 0 || b.cluster.Assumed {
		return supply
	}
	var terms []corev1.NodeSelectorTerm
	for _, topology := range class.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, r := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOpIn, Values: r.Values})
		}
		terms = append(terms, term)
	}
	supply.Nodes = withStandardKeys(terms)
	return supply
}

// isZonal reports whether a class is known to make disks that stay in one zone.
func isZonal(class *storagev1.StorageClass) bool {
	if isRegional(class) {
		return false
	}
	switch class.Provisioner {
	case "ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs",
		"pd.csi.storage.gke.io", "kubernetes.io/gce-pd", "disk.csi.azure.com", "kubernetes.io/azure-disk":
		return true
	}
	return !isFileShare(class.Provisioner) && slices.ContainsFunc(class.AllowedTopologies, func(t corev1.TopologySelectorTerm) bool {
		return slices.ContainsFunc(t.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) bool {
			return isZoneKey(r.Key)
		})
	})
}

// isFileShare reports whether a driver mounts over the network. Nothing then holds ReadWriteOnce to one node.
func isFileShare(driver string) bool {
	return slices.ContainsFunc([]string{"nfs", "efs", "smb", "cephfs", "filestore", "file.csi", "azure-file"}, func(word string) bool {
		return strings.Contains(driver, word)
	})
}

// attachesAnywhere reports whether several nodes can mount a volume at once, whatever its claim asks for.
func attachesAnywhere(v *corev1.PersistentVolume) bool {
	return v.Spec.NFS != nil || v.Spec.HostPath != nil || v.Spec.CSI != nil && isFileShare(v.Spec.CSI.Driver) ||
		slices.Contains(v.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(v.Spec.AccessModes, corev1.ReadOnlyMany)
}

// volumeNodes selects the nodes that can use a volume, by its node affinity and its zone label.
func volumeNodes(v *corev1.PersistentVolume) *corev1.NodeSelector {
	var terms []corev1.NodeSelectorTerm
	if affinity := v.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		terms = affinity.Required.NodeSelectorTerms
	}
	zones := cmp.Or(v.Labels[corev1.LabelTopologyZone], v.Labels[corev1.LabelFailureDomainBetaZone])
	if zones == "" {
		return withStandardKeys(terms)
	}
	if len(terms) == 0 {
		terms = []corev1.NodeSelectorTerm{{}}
	}
	// The scheduler holds a zone label only against nodes that have one.
	var zoned []corev1.NodeSelectorTerm
	for _, term := range terms {
		for _, r := range []corev1.NodeSelectorRequirement{
			{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: strings.Split(zones, "__")},
			{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpDoesNotExist},
		} {
			zoned = append(zoned,
				corev1.NodeSelectorTerm{MatchExpressions: append(slices.Clone(term.MatchExpressions), r), MatchFields: term.MatchFields})
		}
	}
	return withStandardKeys(zoned)
}

// withStandardKeys rewrites the keys that storage drivers have for a zone. A driver puts its labels on
// nodes by itself, so an inventory seldom states them. It returns nil, for anywhere, if a term's values are unknown.
func withStandardKeys(terms []corev1.NodeSelectorTerm) *corev1.NodeSelector {
	if len(terms) == 0 {
		return nil
	}
	selector := (&corev1.NodeSelector{NodeSelectorTerms: terms}).DeepCopy()
	for _, term := range selector.NodeSelectorTerms {
		for i := range term.MatchExpressions {
			switch r := &term.MatchExpressions[i]; {
			// Azure gives a disk that is in no zone the zone "".
			case slices.ContainsFunc(r.Values, schema.HasPlaceholder), isZoneKey(r.Key) && slices.Contains(r.Values, ""):
				return nil
			case isZoneKey(r.Key):
				r.Key = corev1.LabelTopologyZone
			case r.Key == corev1.LabelFailureDomainBetaRegion:
				r.Key = corev1.LabelTopologyRegion
			}
		}
	}
	return selector
}

func isZoneKey(key string) bool {
	return key == corev1.LabelFailureDomainBetaZone || strings.HasPrefix(key, "topology.") && strings.HasSuffix(key, "/zone")
}

// isRegional reports whether a class makes disks that are copied to several zones.
func isRegional(class *storagev1.StorageClass) bool {
	for _, value := range class.Parameters {
		if value == "regional-pd" || value == "hyperdisk-balanced-high-availability" || strings.HasSuffix(strings.ToUpper(value), "_ZRS") {
			return true
		}
	}
	return false
}

// zoneAssumption says what is assumed of the disks of a class, which is nil if it is unknown. It returns "" if it is known
// whether they stay in one zone.
func zoneAssumption(class *storagev1.StorageClass) string {
	if class == nil {
		return "its volumes can be attached in any zone; add the cluster's StorageClasses to the inventory"
	}
	replicates := slices.ContainsFunc([]string{"ceph", "longhorn", "portworx", "linstor", "mayastor"}, func(word string) bool {
		return strings.Contains(class.Provisioner, word)
	})
	if replicates || isZonal(class) || isRegional(class) {
		return ""
	}
	return "the volumes of StorageClass " + class.Name + " can be attached in any zone; if not, list its zones in allowedTopologies"
}
