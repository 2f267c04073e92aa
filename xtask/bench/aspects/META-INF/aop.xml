<aspectj>
  <aspects><aspect name="aspects.Machines"/></aspects>
  <weaver options="-nowarn"><include within="subjects..*"/><include within="aspects.Machines"/></weaver>
</aspectj>
