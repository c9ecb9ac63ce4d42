<?xml version="1.0"?>
<allocations>
  <queue name="root">
    <weight>1</weight>
    <aclSubmitApps>yarn admins</aclSubmitApps>
    <aclAdministerApps>yarn admins</aclAdministerApps>
    <queue name="prod">
      <weight>4</weight>
      <minResources>7168000 mb, 1750 vcores</minResources>
      <queue name="ingest">
        <weight>1</weight>
        <minResources>6144000 mb, 1500 vcores</minResources>
        <allowPreemptionFrom>false</allowPreemptionFrom>
        <aclSubmitApps> ingest</aclSubmitApps>
      </queue>
      <queue name="billing">
        <weight>2</weight>
        <maxRunningApps>2</maxRunningApps>
        <aclSubmitApps> billing</aclSubmitApps>
      </queue>
      <queue name="fraud">
        <weight>1</weight>
        <aclSubmitApps> fraud</aclSubmitApps>
      </queue>
      <queue name="search">
        <weight>2</weight>
        <queue name="index">
          <weight>1</weight>
          <aclSubmitApps> index</aclSubmitApps>
        </queue>
        <queue name="ranking">
          <weight>1</weight>
          <aclSubmitApps> ranking</aclSubmitApps>
        </queue>
      </queue>
      <queue name="reports">
        <weight>1</weight>
        <queue name="finance">
          <weight>1</weight>
          <aclSubmitApps> finance</aclSubmitApps>
        </queue>
        <queue name="sales">
          <weight>1</weight>
          <maxResources>1024000 mb, 250 vcores</maxResources>
          <aclSubmitApps> sales</aclSubmitApps>
        </queue>
      </queue>
    </queue>
    <queue name="research">
      <weight>3</weight>
      <queue name="vision">
        <weight>2</weight>
        <aclSubmitApps> vision</aclSubmitApps>
      </queue>
      <queue name="speech">
        <weight>1</weight>
        <aclSubmitApps> speech</aclSubmitApps>
      </queue>
      <queue name="recsys">
        <weight>1</weight>
        <aclSubmitApps> recsys</aclSubmitApps>
      </queue>
      <queue name="labs">
        <weight>1</weight>
        <maxRunningApps>10</maxRunningApps>
        <queue name="alpha">
          <weight>1</weight>
          <aclSubmitApps> labs</aclSubmitApps>
        </queue>
        <queue name="beta">
          <weight>1</weight>
          <aclSubmitApps> labs</aclSubmitApps>
        </queue>
      </queue>
    </queue>
    <queue name="adhoc">
      <weight>1</weight>
      <queue name="analysts">
        <weight>2</weight>
        <maxResources>163840 mb, 40 vcores</maxResources>
        <aclSubmitApps> analysts</aclSubmitApps>
      </queue>
      <queue name="notebooks">
        <weight>1</weight>
        <maxAMShare>0.3</maxAMShare>
        <aclSubmitApps> notebooks</aclSubmitApps>
      </queue>
      <queue name="interns">
        <weight>1</weight>
        <maxResources>102400 mb, 25 vcores</maxResources>
        <aclSubmitApps> interns</aclSubmitApps>
      </queue>
    </queue>
    <queue name="platform">
      <weight>1</weight>
      <queue name="backup">
        <weight>1</weight>
        <aclSubmitApps> backup</aclSubmitApps>
      </queue>
      <queue name="compaction">
        <weight>1</weight>
        <aclSubmitApps> compaction</aclSubmitApps>
      </queue>
      <queue name="audit">
        <weight>1</weight>
        <aclSubmitApps> audit</aclSubmitApps>
      </queue>
    </queue>
    <queue name="default">
      <weight>0.5</weight>
      <aclSubmitApps>*</aclSubmitApps>
      <maxResources>204800 mb, 50 vcores</maxResources>
    </queue>
  </queue>
  <defaultMinSharePreemptionTimeout>15</defaultMinSharePreemptionTimeout>
  <defaultFairSharePreemptionTimeout>300</defaultFairSharePreemptionTimeout>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="reject"/>
  </queuePlacementPolicy>
</allocations>
