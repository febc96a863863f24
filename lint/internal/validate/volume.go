package validate

import (
	"path"

	corev1 "k8s.io/api/core/v1"
)

func volumes(f *field, list []corev1.Volume) {
	names := distinct{}
	each(f, list, func(at *field, volume *corev1.Volume) {
		required(at.child("name"), volume.Name, dnsLabel)
		names.add(at.child("name"), volume.Name)
		volumeSource(at, &volume.VolumeSource)
	})
}

func volumeSource(f *field, source *corev1.VolumeSource) {
	atMostOne(f, keysSet(source))
	if source.EmptyDir != nil {
		ifSet(f.child("emptyDir"), "sizeLimit", source.EmptyDir.SizeLimit, nonNegativeQuantity)
	}
	if claim := source.PersistentVolumeClaim; claim != nil {
		present(f.child("persistentVolumeClaim").child("claimName"), claim.ClaimName)
	}
	ifSet(f, "hostPath", source.HostPath, hostPath)
	ifSet(f, "nfs", source.NFS, nfs)
	ifSet(f, "secret", source.Secret, func(at *field, secret *corev1.SecretVolumeSource) {
		present(at.child("secretName"), secret.SecretName)
		fileMode(at.child("defaultMode"), secret.DefaultMode)
		keyFiles(at.child("items"), secret.Items, nil)
	})
	ifSet(f, "configMap", source.ConfigMap, func(at *field, configMap *corev1.ConfigMapVolumeSource) {
		present(at.child("name"), configMap.Name)
		fileMode(at.child("defaultMode"), configMap.DefaultMode)
		keyFiles(at.child("items"), configMap.Items, nil)
	})
	ifSet(f, "downwardAPI", source.DownwardAPI, func(at *field, downward *corev1.DownwardAPIVolumeSource) {
		fileMode(at.child("defaultMode"), downward.DefaultMode)
		downwardFiles(at.child("items"), downward.Items, nil)
	})
	ifSet(f, "projected", source.Projected, projected)
	ifSet(f, "csi", source.CSI, func(at *field, csi *corev1.CSIVolumeSource) {
		required(at.child("driver"), csi.Driver, driverName)
		if secret := csi.NodePublishSecretRef; secret != nil {
			required(at.child("nodePublishSecretRef").child("name"), secret.Name, dnsSubdomain)
		}
	})
	ifSet(f, "ephemeral", source.Ephemeral, func(at *field, ephemeral *corev1.EphemeralVolumeSource) {
		require(at, ephemeral, "volumeClaimTemplate")
		ifSet(at, "volumeClaimTemplate", ephemeral.VolumeClaimTemplate, func(at *field, template *corev1.PersistentVolumeClaimTemplate) {
			claimTemplateMetadata(at.child("metadata"), &template.ObjectMeta)
			claim(at.child("spec"), &template.Spec)
		})
	})
	ifSet(f, "image", source.Image, func(at *field, image *corev1.ImageVolumeSource) {
		refuseBefore(at, 35, "")
		present(at.child("reference"), image.Reference)
		enum(at.child("pullPolicy"), image.PullPolicy)
	})
	if repo := source.GitRepo; repo != nil {
		relativePath(f.child("gitRepo").child("directory"), repo.Directory)
	}
	inTreeSources(f, source)
}

func hostPath(f *field, source *corev1.HostPathVolumeSource) {
	present(f.child("path"), source.Path)
	noParentSteps(f.child("path"), source.Path)
	enumIfSet(f, "type", source.Type)
}

func nfs(f *field, source *corev1.NFSVolumeSource) {
	require(f, source, "server", "path")
	if surelyNot(source.Path, "") && !path.IsAbs(source.Path) {
		f.child("path").refuse("is %q, but must be an absolute path", source.Path)
	}
}

func fileMode(f *field, mode *int32) {
	const allBits = 0o777
	if mode != nil && (*mode < 0 || *mode > allBits) {
		f.refuse("is %d, but must be from 0 to 0777 in octal, which is 511; a mode needs its leading 0, as in 0644", *mode)
	}
}

// volumeFile checks a file of a volume. taken is nil where two files may have one path.
func volumeFile(f *field, name string, mode *int32, taken distinct) {
	fileInVolume(f.child("path"), name)
	fileMode(f.child("mode"), mode)
	if taken != nil {
		taken.add(f.child("path"), name)
	}
}

func keyFiles(f *field, items []corev1.KeyToPath, taken distinct) {
	each(f, items, func(at *field, item *corev1.KeyToPath) {
		present(at.child("key"), item.Key)
		volumeFile(at, item.Path, item.Mode, taken)
	})
}

func downwardFiles(f *field, items []corev1.DownwardAPIVolumeFile, taken distinct) {
	each(f, items, func(at *field, item *corev1.DownwardAPIVolumeFile) {
		volumeFile(at, item.Path, item.Mode, taken)
		exactlyOne(at, item, "fieldRef", "resourceFieldRef")
		if item.FieldRef != nil {
			podField(at.child("fieldRef"), item.FieldRef,
				"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		}
		ifSet(at, "resourceFieldRef", item.ResourceFieldRef, func(at *field, ref *corev1.ResourceFieldSelector) {
			present(at.child("containerName"), ref.ContainerName)
			resourceField(at, ref)
		})
	})
}

// tokenLifetime checks the seconds for which a service account's token is valid.
func tokenLifetime(f *field, seconds *int64) { between(f, seconds, 10*60, 1<<32) }

func projected(f *field, volume *corev1.ProjectedVolumeSource) {
	fileMode(f.child("defaultMode"), volume.DefaultMode)
	taken := distinct{}
	each(f.child("sources"), volume.Sources, func(at *field, source *corev1.VolumeProjection) {
		atMostOne(at, keysSet(source))
		if secret := source.Secret; secret != nil {
			present(at.child("secret").child("name"), secret.Name)
			keyFiles(at.child("secret").child("items"), secret.Items, taken)
		}
		if configMap := source.ConfigMap; configMap != nil {
			present(at.child("configMap").child("name"), configMap.Name)
			keyFiles(at.child("configMap").child("items"), configMap.Items, taken)
		}
		if downward := source.DownwardAPI; downward != nil {
			downwardFiles(at.child("downwardAPI").child("items"), downward.Items, taken)
		}
		ifSet(at, "serviceAccountToken", source.ServiceAccountToken, func(at *field, token *corev1.ServiceAccountTokenProjection) {
			fileInVolume(at.child("path"), token.Path)
			tokenLifetime(at.child("expirationSeconds"), token.ExpirationSeconds)
		})
		ifSet(at, "clusterTrustBundle", source.ClusterTrustBundle, func(at *field, bundle *corev1.ClusterTrustBundleProjection) {
			exactlyOne(at, bundle, "name", "signerName")
			requiredIfSet(at, "signerName", bundle.SignerName, prefixedPath)
			if bundle.Name != nil {
				forbid(at, bundle, "with name", "labelSelector")
			}
			labelSelector(at.child("labelSelector"), bundle.LabelSelector)
			volumeFile(at, bundle.Path, nil, taken)
		})
		ifSet(at, "podCertificate", source.PodCertificate, func(at *field, certificate *corev1.PodCertificateProjection) {
			podCertificate(at, certificate, taken)
		})
	})
}

func podCertificate(f *field, certificate *corev1.PodCertificateProjection, taken distinct) {
	const hour = 60 * 60
	required(f.child("signerName"), certificate.SignerName, prefixedPath)
	oneOf(f.child("keyType"), certificate.KeyType, "RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519")
	between(f.child("maxExpirationSeconds"), certificate.MaxExpirationSeconds, hour, 91*24*hour)
	files := map[string]string{
		"credentialBundlePath": certificate.CredentialBundlePath, "keyPath": certificate.KeyPath,
		"certificateChainPath": certificate.CertificateChainPath,
	}
	if certificate.CredentialBundlePath+certificate.KeyPath+certificate.CertificateChainPath == "" {
		f.refuse("needs credentialBundlePath, keyPath or certificateChainPath")
	}
	for _, key := range sortedKeys(files) {
		if files[key] != "" {
			fileInVolume(f.child(key), files[key])
			taken.add(f.child(key), files[key])
		}
	}
}
