package validate

import (
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
)

func cpuAutoscaler(f *field, spec *autoscalingv1.HorizontalPodAutoscalerSpec) {
	scaleTarget(f.child("scaleTargetRef"), autoscalingv2.CrossVersionObjectReference(spec.ScaleTargetRef))
	replicaBounds(f, spec.MinReplicas, spec.MaxReplicas)
	atLeast(f.child("targetCPUUtilizationPercentage"), spec.TargetCPUUtilizationPercentage, 1)
}

func autoscaler(f *field, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	scaleTarget(f.child("scaleTargetRef"), spec.ScaleTargetRef)
	replicaBounds(f, spec.MinReplicas, spec.MaxReplicas)
	each(f.child("metrics"), spec.Metrics, metric)
	outside := func(m autoscalingv2.MetricSpec) bool {
		return !surelyNot(m.Type, autoscalingv2.ObjectMetricSourceType, autoscalingv2.ExternalMetricSourceType)
	}
	if *spec.MinReplicas == 0 && !f.version.before(scalesToZero) && !slices.ContainsFunc(spec.Metrics, outside) {
		f.child("minReplicas").refuse("is 0, which needs a metric of type Object or External")
	}
	if spec.Behavior != nil {
		ifSet(f.child("behavior"), "scaleUp", spec.Behavior.ScaleUp, scalingRules)
		ifSet(f.child("behavior"), "scaleDown", spec.Behavior.ScaleDown, scalingRules)
	}
}

const scalesToZero Version = 37

func replicaBounds(f *field, least *int32, most int32) {
	atLeast(f.child("minReplicas"), least, 0)
	if *least == 0 {
		refuseBefore(f.child("minReplicas"), scalesToZero, "0")
	}
	atLeast(f.child("maxReplicas"), &most, 1)
	if most > 0 && most < *least {
		f.child("maxReplicas").refuse("is %d, below minReplicas, which is %d", most, *least)
	}
}

func scaleTarget(f *field, ref autoscalingv2.CrossVersionObjectReference) {
	objectReference(f, ref)
	grouped := strings.Index(ref.APIVersion, "/") > 0
	if f.version.enforces(34) && !grouped && known(ref.APIVersion) && surelyNot(ref.Kind, "ReplicationController") {
		f.child("apiVersion").refuse("is %q, but must have a group, as in apps/v1", ref.APIVersion)
	}
}

func objectReference(f *field, ref autoscalingv2.CrossVersionObjectReference) {
	required(f.child("kind"), ref.Kind, pathSegment)
	required(f.child("name"), ref.Name, pathSegment)
	if f.version.enforces(34) && strings.Count(ref.APIVersion, "/") > 1 {
		apiVersion(f.child("apiVersion"), ref.APIVersion)
	}
}

func metric(f *field, m *autoscalingv2.MetricSpec) {
	enum(f.child("type"), m.Type)
	if name := string(m.Type); slices.Contains(enumValues(m.Type), name) {
		onlyMember(f, m, strings.ToLower(name[:1])+name[1:], "type: "+name, "object", "pods", "resource", "containerResource", "external")
	}
	ifSet(f, "object", m.Object, func(at *field, source *autoscalingv2.ObjectMetricSource) {
		objectReference(at.child("describedObject"), source.DescribedObject)
		required(at.child("metric").child("name"), source.Metric.Name, pathSegment)
		metricTarget(at.child("target"), &source.Target)
		if source.Target.Value == nil && source.Target.AverageValue == nil {
			at.child("target").refuse("needs value or averageValue")
		}
	})
	ifSet(f, "pods", m.Pods, func(at *field, source *autoscalingv2.PodsMetricSource) {
		required(at.child("metric").child("name"), source.Metric.Name, pathSegment)
		metricTarget(at.child("target"), &source.Target)
		require(at.child("target"), &source.Target, "averageValue")
	})
	ifSet(f, "external", m.External, func(at *field, source *autoscalingv2.ExternalMetricSource) {
		required(at.child("metric").child("name"), source.Metric.Name, pathSegment)
		metricTarget(at.child("target"), &source.Target)
		exactlyOne(at.child("target"), &source.Target, "value", "averageValue")
	})
	ifSet(f, "resource", m.Resource, func(at *field, source *autoscalingv2.ResourceMetricSource) {
		present(at.child("name"), source.Name)
		metricTarget(at.child("target"), &source.Target)
		exactlyOne(at.child("target"), &source.Target, "averageUtilization", "averageValue")
	})
	ifSet(f, "containerResource", m.ContainerResource, func(at *field, source *autoscalingv2.ContainerResourceMetricSource) {
		containerResourceName(at.child("name"), source.Name)
		required(at.child("container"), source.Container, dnsLabel)
		metricTarget(at.child("target"), &source.Target)
		exactlyOne(at.child("target"), &source.Target, "averageUtilization", "averageValue")
	})
}

func metricTarget(f *field, target *autoscalingv2.MetricTarget) {
	enum(f.child("type"), target.Type)
	ifSet(f, "value", target.Value, positiveQuantity)
	ifSet(f, "averageValue", target.AverageValue, positiveQuantity)
	atLeast(f.child("averageUtilization"), target.AverageUtilization, 1)
}

func scalingRules(f *field, rules *autoscalingv2.HPAScalingRules) {
	const longestWindow, longestPeriod = 3600, 1800
	between(f.child("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, longestWindow)
	enumIfSet(f, "selectPolicy", rules.SelectPolicy)
	ifSet(f, "tolerance", rules.Tolerance, nonNegativeQuantity)
	// The default policies stand in for a list that is left out, but not for one that is empty.
	if rules.Policies != nil {
		notEmpty(f.child("policies"), rules.Policies)
	}
	each(f.child("policies"), rules.Policies, func(at *field, policy *autoscalingv2.HPAScalingPolicy) {
		enum(at.child("type"), policy.Type)
		atLeast(at.child("value"), &policy.Value, 1)
		between(at.child("periodSeconds"), &policy.PeriodSeconds, 1, longestPeriod)
	})
}
