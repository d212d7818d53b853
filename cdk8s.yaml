language: typescript
app: npx tsx examples/main.ts
