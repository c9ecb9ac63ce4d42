<allocations>
  <queue name="default">
    <weight>2</weight>
    <minResources>2048 mb, 2 vcores</minResources>
    <maxResources>80% memory, 50% cpu</maxResources>
    <maxAMShare>0.5</maxAMShare>
    <fairSharePreemptionTimeout>1</fairSharePreemptionTimeout>
  </queue>
  <queue name="p" type="parent"><maxChildResources>vcores=4, memory-mb=4096</maxChildResources></queue>
  <userMaxAppsDefault>3</userMaxAppsDefault>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queuePlacementPolicy><rule name="specified"/><rule name="default"/></queuePlacementPolicy>
</allocations>
