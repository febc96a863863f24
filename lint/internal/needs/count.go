package needs

import (
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A sizedPool is a pool whose size the search sets.
type sizedPool struct {
	pool *cluster.Pool
	// floor is the least size.
	floor int
	// start is a size that a lesser goal needs. The search looks below it only once it has found one less to be enough.
	start int
}

// fewestNodes grows all pools alike until the goal is met, then shrinks each as far as it goes. The answer has no cluster
// if no size will do.
func (s *search) fewestNodes(c *cluster.Cluster, pools []sizedPool) Answer {
	c = s.enoughNodes(c, pools)
	if c == nil {
		return Answer{}
	}
	// A pool is done once it could not shrink, and no other has since.
	because := make([]string, len(pools))
	for i, done := 0, 0; done < len(pools); i, done = (i+1)%len(pools), done+1 {
		p, size := pools[i], resize.Size(c, pools[i].pool.Name)
		obstacles := map[int]string{}
		enough := func(n int) bool {
			if _, tried := obstacles[n]; tried {
				return false
			}
			s.last.obstacle = ""
			if s.meets(resize.Count(c, p.pool.Name, n)) {
				return true
			}
			obstacles[n] = s.last.obstacle
			return false
		}
		fewest := leastCount(p.floor, max(p.floor, p.start), size, enough)
		if fewest < size {
			c, done = resize.Count(c, p.pool.Name, fewest), 0
		}
		because[i] = obstacles[fewest-1]
		pools[i].start = fewest
	}
	answer, largest := Answer{Cluster: c}, 0
	for i, p := range pools {
		if size := resize.Size(c, p.pool.Name); size > largest && because[i] != "" {
			answer.Because, largest = because[i], size
		}
	}
	return answer
}

// enoughNodes returns a cluster that meets the goal, or nil. It adds twice as many nodes to each zone of each pool each time.
func (s *search) enoughNodes(c *cluster.Cluster, pools []sizedPool) *cluster.Cluster {
	// No scenario needs more than a node for each pod and its successor, and a spare.
	enoughFor := func(pods int) int { return 2*pods + 1 }
	pods, zones := 0, 0
	for _, w := range s.workloads {
		pods += mostReplicas(w)
	}
	for _, p := range pools {
		zones += zoneCount(p.pool)
	}
	most, perZone := min(enoughFor(pods), mostNodes/max(zones, 1)), 1
	if len(s.lesser) > 0 && s.input.Cluster != nil {
		perZone = 0
	}
	for ; s.err == nil; perZone = min(max(1, 2*perZone), most) {
		grown := c
		for _, p := range pools {
			grown = resize.Count(grown, p.pool.Name, max(p.floor, p.start)+perZone*zoneCount(p.pool))
		}
		if s.meets(grown) {
			return grown
		}
		if perZone >= most || s.last.pods > 0 && perZone >= enoughFor(s.last.pods) {
			break
		}
	}
	return nil
}

// leastCount returns the least count from floor to size that is enough, given that size is and that start probably is the least.
// It tries each of the first few counts, because one more node can unbalance a spread that held without it.
func leastCount(floor, start, size int, enough func(n int) bool) int {
	const few = 12
	for n := floor; n < min(size, few+1); n++ {
		if enough(n) {
			return n
		}
	}
	// A failure is much quicker to find than a success, so the search goes up from start in growing steps.
	low, high := max(floor, few+1)-1, size // low is not enough, and high is
	if start-1 > low && start <= size {
		if enough(start - 1) {
			high = start - 1
		} else {
			low = start - 1
		}
	}
	for step := 1; low+1 < high; step *= 2 {
		n := min(low+step, (low+high)/2)
		if enough(n) {
			high = n
		} else {
			low = n
		}
	}
	return high
}

func zoneCount(pool *cluster.Pool) int { return max(1, len(resize.Zones(pool))) }

func mostReplicas(w *workload.Workload) int {
	if w.Autoscaler != nil {
		return max(w.Replicas, w.Autoscaler.Max)
	}
	return w.Replicas
}
